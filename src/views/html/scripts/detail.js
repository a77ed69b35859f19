// The chosen section: its histogram, heat map, groups and source.

function groupTable(section, onChoose) {
    const {groups, tally} = section;
    const slowest = groups.find(group => group.slowest);
    const isComparable = groups.length > 1 && isTimed(section) && tally.bins.length;
    const ratio = isComparable && section.slowest_ratio;
    const table = new Table(
        groups,
        [
            {head: run.by, isText: true, key: group => group.key, cell: group => clipped(groupName(group))},
            ...tallyColumns(
                groups,
                () => section.colour,
                () => isTimed(section),
            ),
        ],
        group => {
            table.mark(group === table.marked ? null : group);
            onChoose(table.marked);
        },
    );
    return el(
        'div.groups',
        el(
            'div.heading',
            el('h3', `By ${run.by}`),
            ratio > 1 && el('span.hint', `Slowest: ${groupName(slowest)}, at ${decimal(ratio, 2)} times the mean`),
        ),
        table.node,
        groups.length < section.group_count &&
            note(
                `These are ${decimal(groups.length)} of ${counted(section.group_count, 'group')}: the first in the ` +
                    'order of --sort, and the slowest.',
            ),
    );
}

addPart('detail', null, () => {
    if (!data.sections.length) return null;
    const [node, histogram, heat] = [el('div'), histogramPanel(), heatPanel()];
    on('section', section => {
        const where = [
            counted(section.tally.count, isTimer(section) ? 'call' : isTimed(section) ? 'span' : 'mark'),
            placeOf(section),
            section.kernel_name,
        ];
        const hasHeat = !isTimer(section) && !section.is_binned && section.tally.bins.length;
        if (isTimed(section)) {
            histogram.show(section);
            heat.show(section);
        }
        fill(
            node,
            heading(
                [chip(section.colour), clipped(section.name), lossFlag(section)],
                clipped(where.filter(Boolean).join(' · ')),
            ),
            isTimed(section) && el('div.pair', histogram.node, hasHeat && heat.node),
            section.groups.length && groupTable(section, group => isTimed(section) && histogram.show(section, group)),
            sourceLines(section),
        );
    });
    return node;
});
