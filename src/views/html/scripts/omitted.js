// Lists all that was left out to keep the page small.

import {el, heading} from './dom.js';
import {counted, decimal} from './format.js';
import {data, isTimed, mappedSms, run, sections, timers} from './model.js';
import {sum} from './numbers.js';
import {isPause, keptLifetimes, keptSpans} from './timeline_data.js';

function timelineOmissions() {
    const {spans, lifetimes, placed, unplaced} = data.timeline;
    const kept = keptSpans.filter(span => !isPause(span)).length;
    return [
        spans.cut &&
            `The timeline holds ${decimal(kept)} of ${counted(placed, 'span')}: each kernel’s first ` +
                'launches, SM by SM. Stripes mark the rest, and --launch and --sm choose others. ' +
                'Tables, histograms and maps count every span.',
        lifetimes.cut &&
            `The timeline holds the lifetimes of ${counted(keptLifetimes.length, 'warp')}, chosen in the same order.`,
        placed &&
            unplaced &&
            `The timeline and the heat maps lack ${counted(unplaced, 'span')} with no start in their unit.`,
    ];
}

function listOmissions() {
    const {lengths} = run;
    const cut = (shown, all, what) =>
        shown < all && `The page lists ${decimal(shown)} of ${decimal(all)} ${what}; --format json has all.`;
    const groups = sections.flatMap(section => section.groups);
    return [
        cut(run.warnings.length, lengths.warnings, 'warnings'),
        cut(run.devices.length, lengths.devices, 'GPUs'),
        cut(run.kernels.length, lengths.kernels, 'kernels, the longest'),
        cut(timers.length, lengths.timers, 'timers'),
        cut(sections.length, lengths.sections, 'sections, the largest'),
        cut(groups.length, sum(sections.map(section => section.group_count)), 'groups'),
        cut(run.outliers.length, lengths.outliers, 'outliers, the slowest'),
        [...sections, ...groups].some(stats => stats.bin_shift) &&
            'Some histograms have wider bars than the recording’s. Their counts and percentiles are unchanged.',
    ];
}

function mapOmissions() {
    const binned = sections.filter(section => section.is_binned).length;
    const drawable = sections.filter(section => isTimed(section) && !section.is_binned && section.bins.length).length;
    const mapped = data.maps.sections.length;
    return [
        binned &&
            `There are no maps and no timeline for ${counted(binned, 'section')} of kernels recorded as histograms.`,
        mapped < drawable && `Only the ${mapped} largest sections have maps; --kernel and --section choose others.`,
        data.maps.has_more_sms && `The map of SMs shows the first ${decimal(mappedSms.length)}; --sm chooses fewer.`,
    ];
}

function schedOmissions() {
    const {refusal, tables} = data.sched;
    if (refusal) return [`There is no part on scheduling: ${refusal}`];
    return Object.entries(tables.lengths).map(
        ([name, all]) =>
            tables[name].length < all &&
            `Scheduling holds the first ${decimal(tables[name].length)} of ${counted(all, 'row')} of ${name}; warpclock sched has all.`,
    );
}

export function omittedPart() {
    const items = [...timelineOmissions(), ...listOmissions(), ...mapOmissions(), ...schedOmissions()].filter(Boolean);
    return (
        items.length && [
            heading('Left out of this page'),
            el(
                'ul',
                items.map(item => el('li', item)),
            ),
        ]
    );
}
