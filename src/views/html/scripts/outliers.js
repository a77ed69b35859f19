// The slowest spans, with a link to each one that the timeline holds.

import {ifKnown, numberColumn, textColumn} from './columns.js';
import {el, heading} from './dom.js';
import {emit} from './events.js';
import {decimal, identifier, time, UNKNOWN} from './format.js';
import {blockName, data, hasManyDevices, hasManyKernels, run, sectionsById} from './model.js';
import {Table} from './table.js';
import {keptSpans} from './timeline_data.js';

// Adds each outlier's span in the timeline, if that holds it. Both count time from the device's first span, and one
// warp's spans with the same start differ in their section.
function findOutliers() {
    const starts = new Map(run.outliers.map(({at_ns: atNs}) => [atNs, []]));
    for (const span of data.timeline.in_cycles ? [] : keptSpans) starts.get(span.start)?.push(span);
    return run.outliers.map(outlier => ({
        ...outlier,
        span: starts
            .get(outlier.at_ns)
            .find(
                ({warp, section}) =>
                    warp.launch.device === outlier.device &&
                    warp.launch.number === outlier.launch &&
                    warp.block === outlier.block &&
                    warp.warp === outlier.warp &&
                    warp.sm === outlier.sm &&
                    sectionsById.get(section)?.name === outlier.section,
            ),
    }));
}

export function outliersPart() {
    if (!run.outliers.length) return null;
    const outliers = findOutliers();
    const figure = (head, field, format = identifier) =>
        ifKnown(
            outliers,
            numberColumn(head, outlier => outlier[field], format),
        );
    return [
        heading('Slowest spans', 'A start counts from the first warp on its GPU'),
        new Table(outliers, [
            textColumn('section', outlier => outlier.section),
            hasManyKernels && textColumn('kernel', outlier => outlier.kernel),
            figure('cycles', 'cycles', decimal),
            figure('time', 'ns', time),
            hasManyDevices && figure('GPU', 'device'),
            figure('launch', 'launch'),
            ifKnown(outliers, {
                ...numberColumn('block', outlier => outlier.block),
                cell: outlier => (outlier.block === null ? UNKNOWN : blockName(outlier)),
            }),
            figure('warp', 'warp'),
            figure('SM', 'sm'),
            ifKnown(
                outliers,
                numberColumn(
                    'value',
                    outlier => (outlier.mixed ? Infinity : outlier.value),
                    value => (value === Infinity ? 'mixed' : identifier(value)),
                ),
            ),
            figure('start', 'at_ns', ns => time(ns, 1)),
            {
                head: '',
                cell: ({span}) => span && el('button.more', {onclick: () => emit('span', span)}, 'show in timeline'),
            },
        ]).node,
    ];
}
