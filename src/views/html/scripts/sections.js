// The summary: a row for each section.

// Cycles with the time beneath them, as far as --unit wants each and the input has it.
function statisticColumn(label, index, tallyOf, byCycles) {
    const cell = item => {
        const tally = tallyOf(item);
        if (!tally) return null;
        const inTime = tally.ns && time(tally.ns[index]);
        if (!tally.in_cycles) return inTime ?? UNKNOWN;
        return [cycles(tally.cycles[index]), unit === 'both' && el('span.under', inTime)];
    };
    return {head: label, cell, key: item => tallyOf(item)?.[byCycles ? 'cycles' : 'ns']?.[index] ?? null};
}

// The columns that sections and their groups share. Each item has a `tally`.
function tallyColumns(items, colourFor, hasLength = () => true) {
    const tallyOf = item => (hasLength(item) ? item.tally : null);
    const tallies = items.map(tallyOf).filter(Boolean);
    const hasShares = tallies.some(tally => tally.share !== null);
    const hasSelf = tallies.some(tally => tally.self_cycles !== null && tally.self_cycles < tally.cycles?.at(-1));
    const byCycles = tallies.every(tally => tally.cycles) || !tallies.every(tally => tally.ns);
    const selfShare = tally =>
        hasShares ? tally.self_share : tally.self_cycles && tally.self_cycles / tally.cycles.at(-1);
    return [
        hasShares && {
            head: 'warp time',
            help: 'Summed over warps, as a share of their lifetimes. It is not a share of elapsed time.',
            key: item => tallyOf(item)?.share ?? null,
            cell: item => hasLength(item) && meter(item.tally.share, colourFor(item)),
        },
        hasSelf &&
            numberColumn(
                'self',
                item => tallyOf(item) && selfShare(item.tally),
                share,
                `Less the sections inside it, as a share of ${hasShares ? 'warp time' : 'its own time'}`,
            ),
        numberColumn('count', item => item.tally.count),
        ...scope.statistics.map((label, index) => statisticColumn(label, index, tallyOf, byCycles)),
        spreadColumn(items, tallyOf, colourFor),
    ];
}

function sectionCell(section, isSorted) {
    const where = [hasManyKernels && kernelName(section.kernel_name), placeOf(section)].filter(Boolean).join(' · ');
    return el(
        'div',
        {style: `margin-left: ${isSorted ? 0 : Math.min(section.depth, 8) * 16}px`},
        el(
            'div.name',
            chip(section.colour),
            clipped(section.name),
            lossFlag(section),
            !isTimed(section) && el('span.hint', 'mark'),
        ),
        where && el('span.under', clipped(where)),
    );
}

addPart('sections', 'Sections', () => {
    if (!sections.length) return null;
    const table = new Table(
        sections,
        [
            {head: 'section', isText: true, key: section => section.name, cell: sectionCell},
            ...tallyColumns(sections, section => section.colour, isTimed),
        ],
        section => announce('section', section),
    );
    on('section', section => table.mark(section));
    const inCycles = sections.some(section => section.tally.in_cycles);
    return [
        heading('Sections', `${inCycles ? 'Figures with no unit are cycles. ' : ''}Choose a row to look closer.`),
        table.node,
        sections.some(section => section.lost_spans) && note(lossFlag({lost_spans: true}), ' ', LOSS_NOTE),
        scope.self_was_skipped && note('Add --self for self time and the share in no section.'),
    ];
});
