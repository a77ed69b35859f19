// The slowest spans, with a way to each one that the timeline holds.

// Both count time from the device's first span. One warp's spans that start together differ in their section.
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

addPart('outliers', 'Slowest', () => {
    if (!run.outliers.length) return null;
    const outliers = findOutliers();
    const ifKnown = (head, field, format = plain) =>
        outliers.some(outlier => outlier[field] !== null) && numberColumn(head, outlier => outlier[field], format);
    const nameColumn = field => ({
        head: field,
        isText: true,
        key: outlier => outlier[field],
        cell: outlier => clipped(outlier[field]),
    });
    return [
        heading('Slowest spans', 'A start counts from the first warp on its GPU'),
        new Table(outliers, [
            nameColumn('section'),
            hasManyKernels && nameColumn('kernel'),
            ifKnown('cycles', 'cycles', decimal),
            ifKnown('time', 'ns', time),
            hasManyDevices && ifKnown('GPU', 'device'),
            ifKnown('launch', 'launch'),
            ifKnown('block', 'block'),
            ifKnown('warp', 'warp'),
            ifKnown('SM', 'sm'),
            ifKnown('value', 'value'),
            ifKnown('start', 'at_ns', ns => time(ns, 1)),
            {
                head: '',
                cell: ({span}) =>
                    span && el('button.more', {onclick: () => announce('span', span)}, 'show in timeline'),
            },
        ]).node,
    ];
});
