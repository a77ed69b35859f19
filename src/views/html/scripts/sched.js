// The tables of `warpclock sched`, which docs/sched.md defines. Its rows name their sections, and have no ids.

import {chip} from './colours.js';
import {ifKnown, meter, numberColumn, SPARK_HEIGHT, SPARK_WIDTH, sparkBars, textColumn} from './columns.js';
import {clipped, el, heading} from './dom.js';
import {counted, decimal, identifier, share, time} from './format.js';
import {data, hasManyDevices, hasManyKernels, kernelName, sections, smName} from './model.js';
import {maxOf} from './numbers.js';
import {occupancyPanel} from './occupancy.js';
import {Table} from './table.js';
import {warningLines} from './warnings.js';

// Each topic can have a `biased` warning of its own, so this many are shown unfolded.
const TOPICS = 5;

const keyOf = (...names) => JSON.stringify(names);
const coloursByName = new Map(sections.map(({kernel, name, colour}) => [keyOf(kernel, name), colour]));
const colourNamed = (kernel, name) => coloursByName.get(keyOf(kernel, name)) ?? 'faint';
const twoDecimals = number => decimal(number, 2);

// Makers of columns for `rows`. A column with nothing to show is false.
function schedColumns(rows) {
    return {
        figure: (head, field, format, help) =>
            ifKnown(
                rows,
                numberColumn(head, row => row[field], format, help),
            ),
        section: (head, field) => ({
            head,
            isText: true,
            key: row => row[field],
            cell: row => el('span.name', chip(colourNamed(row.kernel, row[field])), clipped(row[field])),
        }),
        kernel: hasManyKernels && textColumn('kernel', row => row.kernel, kernelName),
    };
}

// A small bar for each of a section's rows in `details`, from 0 up to the tallest or to `floor`.
function profileColumn(head, help, details, {position, amount, floor, label}) {
    const sectionKey = ({kernel, section, line}) => keyOf(kernel, section, line);
    const bySection = new Map(details.map(detail => [sectionKey(detail), []]));
    for (const detail of details) bySection.get(sectionKey(detail)).push(detail);
    const cell = row => {
        const bars = bySection.get(sectionKey(row));
        if (!bars) return null;
        const pitch = SPARK_WIDTH / (maxOf(bars.map(position)) + 1);
        const tallest = Math.max(floor, maxOf(bars.map(amount)));
        const inPixels = bar => ({
            left: position(bar) * pitch,
            width: pitch * 0.8,
            height: (SPARK_HEIGHT * amount(bar)) / tallest,
        });
        return el(
            'div',
            {title: bars.map(label).join('\n')},
            sparkBars(bars.map(inPixels), colourNamed(row.kernel, row.section)),
        );
    };
    return {head: el('span', {title: help}, head), cell};
}

function tailRemark(tail) {
    const places = tail.sms * tail.blocks_per_sm;
    return el(
        'p.remark',
        `The costliest tail is in launch ${identifier(tail.launch)}${hasManyKernels ? ` of ${kernelName(tail.kernel)}` : ''}: ` +
            `${time(tail.tail_cost_ns)}, ${share(tail.tail_cost_ns / tail.ns)} of its time. ` +
            `Its last wave filled ${decimal(tail.last_wave_blocks)} of ${counted(places, 'place')}, and the others ` +
            `waited for ${smName({device: tail.device, sm: tail.tail_sm})}, whose last block was ${identifier(tail.tail_block)}.`,
    );
}

function launchTable(rows) {
    const {figure, kernel} = schedColumns(rows);
    const tailShare = row => (row.ns ? row.tail_cost_ns / row.ns : null);
    return new Table(rows, [
        kernel,
        hasManyDevices && figure('GPU', 'device', identifier),
        figure('launch', 'launch', identifier),
        figure('time', 'ns', time),
        figure('blocks', 'blocks'),
        figure('SMs', 'sms'),
        figure('at once', 'blocks_per_sm', decimal, 'The most blocks that one SM held'),
        figure('waves', 'waves', waves => decimal(waves, 3)),
        figure('last wave', 'last_wave_blocks', decimal, 'Blocks in the last wave'),
        figure('gap cycles', 'gap_p50_cycles', decimal, 'The median from a block’s exit to its successor’s start'),
        rows.some(row => row.concurrent_ns) && figure('concurrent', 'concurrent_ns', time, 'Beside another launch'),
        figure('tail', 'tail_ns', time, 'From the first SM’s last exit to the launch’s end'),
        figure('its cost', 'tail_cost_ns', time, 'What spreading the same work evenly would save'),
        rows.some(row => row.ns) && {
            head: 'of the launch',
            key: tailShare,
            cell: row => meter(tailShare(row), 'presence'),
        },
    ]).update({limit: 8});
}

function fairnessTable(rows, ages) {
    const {figure, section, kernel} = schedColumns(rows);
    const starved = row => [
        decimal(row.starved_cycles),
        row.starved_cycles !== null &&
            el(
                'span.under',
                `launch ${identifier(row.starved_launch)}, block ${identifier(row.starved_block)}, warp ${row.starved_warp}, ` +
                    smName({device: row.starved_device, sm: row.starved_sm}),
            ),
    ];
    return new Table(rows, [
        section('section', 'section'),
        kernel,
        figure('rivals', 'mean_rivals', twoDecimals, 'The mean number of warps that compete on a scheduler'),
        figure('Jain', 'jain', twoDecimals, '1 if progress is even, 1/n if one of n warps makes it all'),
        figure('oldest', 'oldest_progress', twoDecimals, 'Its progress over the rivals’ mean'),
        figure('youngest', 'youngest_progress', twoDecimals, 'Its progress over the rivals’ mean'),
        profileColumn('progress, oldest first', 'By the number of older rivals', ages, {
            position: age => age.age_rank,
            amount: age => age.progress,
            floor: 1.5,
            label: age => `${counted(age.age_rank, 'older rival')}: ${twoDecimals(age.progress)}`,
        }),
        rows.some(row => row.starved_cycles !== null) && {
            head: 'starved cycles',
            help: 'The longest pass during which a rival made two whole passes',
            key: row => row.starved_cycles,
            cell: starved,
        },
    ]);
}

function barrierTable(rows, arrivals) {
    const {figure, section, kernel} = schedColumns(rows);
    return new Table(rows, [
        section('section', 'section'),
        kernel,
        figure('meetings', 'meetings'),
        figure('warps', 'mean_warps', number => decimal(number, 1)),
        figure('skew p50', 'skew_p50_cycles'),
        figure('p99', 'skew_p99_cycles'),
        figure('max', 'skew_max_cycles'),
        figure('last warp', 'last_warp', identifier, 'The warp that came last most often'),
        figure('how often', 'last_share', share),
        profileColumn('came last, by warp', 'Warp 0 is at the left', arrivals, {
            position: arrival => arrival.warp,
            amount: arrival => arrival.last_share,
            floor: 0.01,
            label: arrival => `warp ${arrival.warp}: ${share(arrival.last_share)}`,
        }),
    ]);
}

function pairTable(rows) {
    const {figure, section, kernel} = schedColumns(rows);
    const split = row => {
        const [first, second] = [row.first, row.second].map(name => `var(--${colourNamed(row.kernel, name)})`);
        const piece = (fraction, background) =>
            el('span', {style: `width: ${fraction * 100}%; background: ${background}`});
        return el(
            'div.split',
            piece(row.only_first, first),
            piece(row.both, `linear-gradient(${first} 50%, ${second} 50%)`),
            piece(row.only_second, second),
            piece(row.neither, 'var(--lifetime)'),
        );
    };
    return new Table(rows, [
        section('first', 'first'),
        section('second', 'second'),
        kernel,
        figure('only the first', 'only_first', share),
        figure('both', 'both', share),
        figure('only the second', 'only_second', share),
        figure('neither', 'neither', share),
        {head: '', cell: split},
    ]);
}

export function schedPart() {
    const {tables, costliest_tail: tail} = data.sched;
    if (!tables) return null;
    const {launches, fairness, ages, barriers, arrivals, pairs} = tables;
    const topic = (name, title, hint, content, control) =>
        el(
            `div.topic.${name}`,
            el(
                'div.heading',
                el('h3', title, tables.biased && el('span.flag', {title: 'Biased: see the warnings above'}, '!')),
                el('span.hint', hint),
                el('div.controls', control),
            ),
            content,
        );
    const {picture, control} = occupancyPanel(tables.occupancy, tables.timeline);
    return [
        heading('Scheduling', 'warpclock sched has more tables, and takes other barriers and pairs'),
        warningLines(tables.warnings, TOPICS),
        topic('resident', 'Occupancy', 'Resident warps, as the mean of the SMs that ran any', picture, control),
        topic('launches', 'Waves and tails', 'A tail is the end of a launch, in which some SMs are idle', [
            tail && tailRemark(tail),
            launchTable(launches).node,
        ]),
        fairness?.length &&
            topic(
                'fairness',
                'Fairness',
                'Progress of the warps that share a scheduler; 1 is even',
                fairnessTable(fairness, ages).node,
            ),
        barriers?.length &&
            topic(
                'barriers',
                'Barriers',
                'Cycles from the first arrival to the last',
                barrierTable(barriers, arrivals).node,
            ),
        pairs?.length &&
            topic(
                'pairs',
                'Overlap',
                'The share of an SM’s time in which any warp is in a section',
                pairTable(pairs).node,
            ),
    ];
}
