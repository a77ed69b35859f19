// The summary: a row for each section.

import {chip} from './colours.js';
import {LOSS_NOTE, lossFlag} from './columns.js';
import {clipped, el, heading, note} from './dom.js';
import {emit, on} from './events.js';
import {hasManyKernels, isTimed, kernelName, query, sections, sourceLocation} from './model.js';
import {statsColumns} from './stats_columns.js';
import {Table} from './table.js';

function sectionCell(section, isSorted) {
    const where = [hasManyKernels && kernelName(section.kernel), sourceLocation(section)].filter(Boolean).join(' · ');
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

export function sectionsPart() {
    if (!sections.length) return null;
    const table = new Table(
        sections,
        [
            {head: 'section', isText: true, key: section => section.name, cell: sectionCell},
            ...statsColumns(sections, section => section.colour, isTimed),
        ],
        section => emit('section', section),
    );
    on('section', section => table.mark(section));
    const inCycles = sections.some(section => section.in_cycles);
    return [
        heading('Sections', `${inCycles ? 'Figures with no unit are cycles. ' : ''}Choose a row to look closer.`),
        table.node,
        sections.some(section => section.lost_spans) && note(lossFlag({lost_spans: true}), ' ', LOSS_NOTE),
        query.self_was_skipped && note('Add --self for self time and the share in no section.'),
    ];
}
