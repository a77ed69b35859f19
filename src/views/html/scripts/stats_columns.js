// The columns of statistics that sections, timers and groups share.

import {barsOf, edgesOf} from './bars.js';
import {meter, numberColumn, SPARK_HEIGHT, SPARK_WIDTH, sparkBars} from './columns.js';
import {el} from './dom.js';
import {cycles, latencyRange, share, time, UNKNOWN, unit} from './format.js';
import {kneeOf, query} from './model.js';
import {maxOf, minOf} from './numbers.js';
import {scaleOf} from './scale.js';

// A table's column of small histograms on one log axis. Those in another unit than the first are left blank.
function spreadColumn(items, statsOf, colourFor) {
    const drawn = items.map(statsOf).filter(stats => stats?.bins.length);
    const allStats = new Set(drawn.filter(stats => stats.in_cycles === drawn[0].in_cycles));
    const [low, high] = [
        minOf([...allStats].map(({bins}) => bins[0])),
        maxOf([...allStats].map(({bins}) => bins.at(-2))),
    ];
    const cell = item => {
        const stats = statsOf(item);
        if (!allStats.has(stats)) return null;
        const x = scaleOf('log', low, high + 1, 1, SPARK_WIDTH - 2, kneeOf(stats));
        const bars = barsOf(stats, edgesOf('log', low, high, 50, stats));
        const tallest = maxOf(bars.map(bar => bar.count));
        const inPixels = ({from, to, count}) => ({
            left: x(from),
            width: Math.max(1.5, x(to) - x(from)),
            height: Math.max(1, (SPARK_HEIGHT * count) / tallest),
        });
        return sparkBars(bars.map(inPixels), colourFor(item));
    };
    return drawn.length > 0 && {head: el('span', {title: 'On a log axis'}, latencyRange(drawn[0], low, high)), cell};
}

// Cycles with the time beneath them, as far as --unit wants each and the input has it.
function statisticColumn({key, label}, statsOf, byCycles) {
    const cell = item => {
        const stats = statsOf(item);
        if (!stats) return null;
        const inTime = stats.ns && time(stats.ns[key]) + (stats.upper?.ns ? ` to ${time(stats.upper.ns[key])}` : '');
        if (!stats.in_cycles) return inTime ?? UNKNOWN;
        const inCycles = cycles(stats.cycles[key]);
        return [
            stats.upper ? `${inCycles} to ${cycles(stats.upper.cycles[key])}` : inCycles,
            unit === 'both' && el('span.under', inTime),
        ];
    };
    return {head: label, cell, key: item => statsOf(item)?.[byCycles ? 'cycles' : 'ns']?.[key] ?? null};
}

// `items` are sections or groups. A mark has no length, and so only a count.
export function statsColumns(items, colourFor, hasLength = () => true) {
    const statsOf = item => (hasLength(item) ? item : null);
    const allStats = items.map(statsOf).filter(Boolean);
    const hasShares = allStats.some(stats => stats.share !== null);
    const hasSelf = allStats.some(stats => stats.self && stats.self.cycles < stats.cycles?.sum);
    const byCycles = allStats.every(stats => stats.cycles) || !allStats.every(stats => stats.ns);
    const selfShare = stats =>
        stats.self && (hasShares ? stats.self.share : stats.self.cycles && stats.self.cycles / stats.cycles.sum);
    return [
        hasShares && {
            head: 'warp time',
            help: 'Summed over warps, as a share of their lifetimes. It is not a share of elapsed time.',
            key: item => statsOf(item)?.share ?? null,
            cell: item => hasLength(item) && meter(item.share, colourFor(item)),
        },
        hasSelf &&
            numberColumn(
                'self',
                item => statsOf(item) && selfShare(item),
                share,
                `Less the sections inside it, as a share of ${hasShares ? 'warp time' : 'its own time'}`,
            ),
        items.some(item => item.split_share) &&
            numberColumn(
                'split',
                item => item.split_share,
                share,
                'The spans whose warp came in several groups of lanes',
            ),
        numberColumn('count', item => item.count),
        ...query.statistics.map(statistic => statisticColumn(statistic, statsOf, byCycles)),
        spreadColumn(items, statsOf, colourFor),
    ];
}
