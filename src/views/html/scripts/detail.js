// The chosen section: its histogram, heat map, groups and source.

import {machineCode} from './code.js';
import {chip} from './colours.js';
import {lossFlag, textColumn} from './columns.js';
import {clipped, el, fill, heading, note} from './dom.js';
import {on} from './events.js';
import {counted, decimal} from './format.js';
import {heatPanel} from './heat.js';
import {histogramPanel} from './histogram.js';
import {data, groupKeys, groupName, isTimed, isTimer, keyName, sourceLocation} from './model.js';
import {sourceLines} from './source.js';
import {statsColumns} from './stats_columns.js';
import {Table} from './table.js';

function groupTable(section, onChoose) {
    const {groups} = section;
    const slowest = groups.find(group => group.slowest);
    const isComparable = groups.length > 1 && isTimed(section) && section.bins.length;
    const ratio = isComparable && section.slowest_ratio;
    const table = new Table(
        groups,
        [
            ...groupKeys.map(key => ({
                ...textColumn(key, group => group[key]),
                cell: group => clipped(keyName(group, key)),
            })),
            ...statsColumns(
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
            el('h3', `By ${groupKeys.join(', ')}`),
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

export function detailPart() {
    if (!data.sections.length) return null;
    const [node, histogram, heat] = [el('div'), histogramPanel(), heatPanel()];
    on('section', section => {
        const where = [
            counted(section.count, isTimer(section) ? 'call' : isTimed(section) ? 'span' : 'mark'),
            sourceLocation(section),
            section.kernel,
        ];
        const hasHeat = !isTimer(section) && !section.is_binned && section.bins.length;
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
            machineCode(section),
        );
    });
    return node;
}
