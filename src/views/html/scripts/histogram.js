// One section's distribution, with its percentiles.

import {barsOf, edgesOf} from './bars.js';
import {Chart} from './chart.js';
import {colourOf} from './colours.js';
import {el, fill, note, radioGroup} from './dom.js';
import {drawText, drawXAxis, drawYAxis, fillRect} from './draw.js';
import {compact, counted, decimal, latency, latencyRange, latencyTick, share} from './format.js';
import {binsOf, groupName, kneeOf, plottedValue, query} from './model.js';
import {maxOf} from './numbers.js';
import {centred, scaleOf} from './scale.js';

const TAIL_SHARE = 0.001;

// On a linear axis one far outlier would push all else into the first bar, so a long thin tail gets one bar to itself.
function linearAxisEnd(stats) {
    const bins = binsOf(stats);
    let left = stats.count;
    const body = bins.find(bin => (left -= bin.count) <= stats.count * TAIL_SHARE).high;
    const [low, high] = [bins[0].low, bins.at(-1).high];
    return high - low > 2 * (body - low) ? Math.min(high, body + (body - low) / 4 + 8) : high;
}

const percentiles = query.statistics.filter(({label}) => label.startsWith('p'));

// Labels that would collide move to the right; each is tied to its line.
function drawPercentiles(ctx, box, stats, xOf) {
    const marks = percentiles.map(({key, label}) => ({label, x: Math.round(xOf(plottedValue(stats, key)))}));
    let free = box.left + 12;
    for (const mark of marks) {
        mark.half = ctx.measureText(mark.label).width / 2 + 3;
        mark.at = Math.max(mark.x, free + mark.half);
        free = mark.at + mark.half;
    }
    free = ctx.canvas.clientWidth;
    for (const mark of marks.reverse()) {
        mark.at = Math.min(mark.at, free - mark.half);
        free = mark.at - mark.half;
        drawText(ctx, mark.label, mark.at, box.top - 14, 'center', 'ink');
        ctx.strokeStyle = colourOf('ink');
        ctx.setLineDash([]);
        ctx.stroke(new Path2D(`M${mark.at + 0.5} ${box.top - 7}L${mark.x + 0.5} ${box.top - 1}`));
        ctx.setLineDash([2, 3]);
        ctx.stroke(new Path2D(`M${mark.x + 0.5} ${box.top}V${box.bottom}`));
    }
}

function barTip(stats, bar, colour) {
    const inside = percentiles.filter(
        ({key}) => plottedValue(stats, key) >= bar.low && plottedValue(stats, key) <= bar.high,
    );
    return {
        title: latencyRange(stats, bar.low, bar.high),
        colour,
        rows: [
            ['spans', `${decimal(bar.count)} (${share(bar.count / stats.count)})`],
            ['faster', decimal(bar.before)],
            ['slower', decimal(stats.count - bar.before - bar.count)],
            ...inside.map(({key, label}) => [label, latency(stats, plottedValue(stats, key))]),
        ],
    };
}

// A group is drawn on the axis of its whole section, so that groups can be compared.
function drawHistogram(ctx, box, {section, stats, xKind, yKind}) {
    const whole = section.in_cycles === stats.in_cycles && section.bins.length ? section : stats;
    const high = xKind === 'log' ? whole.bins.at(-2) : linearAxisEnd(whole);
    const edges = edgesOf(xKind, whole.bins[0], high, Math.max(20, box.width / 6), stats);
    const bars = barsOf(stats, edges);
    const tail = bars.find(bar => !bar.to);
    const inset = Math.max(4, (box.width - 40 * edges.length) / 2);
    const x = scaleOf(
        xKind,
        edges[0],
        edges.at(-1),
        box.left + inset,
        box.right - inset - (tail ? 30 : 0),
        kneeOf(stats),
    );
    const y = scaleOf(yKind, 0, maxOf(bars.map(bar => bar.count)) * 1.05, box.bottom, box.top);
    drawYAxis(ctx, box, y, compact, 'spans');
    for (const bar of bars) {
        [bar.left, bar.right] = (bar.to ? [x(bar.from), x(bar.to)] : [box.right - 12, box.right]).map(Math.round);
        const [width, height] = [bar.right - bar.left, Math.max(1, box.bottom - y(bar.count))];
        fillRect(ctx, section.colour, bar.left, box.bottom - height, Math.max(1, width - (width > 3)), height);
    }
    const middle = centred(x, edges.at(-1));
    drawXAxis(ctx, box, middle, (value, step) => latencyTick(stats, value, step), stats.in_cycles ? 'cycles' : 'time');
    if (tail)
        drawText(
            ctx,
            `⋯ ${decimal(tail.count)} more, up to ${latency(stats, tail.high)}`,
            box.right,
            box.bottom + 31,
            'right',
            'ink',
        );
    drawPercentiles(ctx, box, stats, value => (value < edges.at(-1) ? middle(value) : box.right - 6));
    return at => {
        const distance = bar => Math.max(bar.left - at, at + 1 - bar.right, 0);
        const nearest = bars.reduce((a, b) => (distance(b) < distance(a) ? b : a));
        return distance(nearest) < 6 && barTip(stats, nearest, section.colour);
    };
}

export function histogramPanel() {
    const view = {xKind: 'log', yKind: 'linear'};
    const chart = new Chart('histogram', {left: 52, top: 26, right: 12, bottom: 40}, (ctx, box) =>
        drawHistogram(ctx, box, view),
    );
    const axisChoice = (label, key) =>
        radioGroup(label, ['log', 'linear'], view[key], kind => {
            view[key] = kind;
            chart.paint();
        });
    const controls = el('div.controls', axisChoice('latency', 'xKind'), axisChoice('spans', 'yKind'));
    const node = el('div.panel');
    function show(section, group) {
        const stats = group ?? section;
        const title = el('h3', group ? `Distribution of ${groupName(group)}` : 'Distribution');
        if (!stats.bins.length) return fill(node, title, note('Its spans do not share a unit.'));
        Object.assign(view, {section, stats});
        fill(node, el('div.heading', title, controls), chart.canvas);
        const figures = percentiles.map(({key, label}) => `${label} ${latency(stats, plottedValue(stats, key))}`);
        chart.show(`Histogram of ${counted(stats.count, 'span')}: ${figures.join(', ')}`, 200);
    }
    return {node, show};
}
