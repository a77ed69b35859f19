// What a section's machine code holds.

import {el, note} from './dom.js';
import {counted, decimal} from './format.js';

const MOST_OTHER_LINES = 8;

const baseName = path => path.slice(path.lastIndexOf('/') + 1);
const isInOwnFile = (section, it) => baseName(it.file) === baseName(section.file);

// What to show beside one line of the section's own file.
export function instructionsOf(section, line) {
    const found = section.code?.lines.find(it => it.line === line && isInOwnFile(section, it));
    return found && el('span.comment', `  ← ${counted(found.instructions, 'instruction')}`);
}

// The largest of the lines that the page's excerpt of the source does not show.
function otherLines(section) {
    const {first, lines = []} = section.source;
    const others = section.code.lines
        .filter(it => !(isInOwnFile(section, it) && it.line >= first && it.line < first + lines.length))
        .sort((a, b) => b.instructions - a.instructions);
    const named = others
        .slice(0, MOST_OTHER_LINES)
        .map(it => `${decimal(it.instructions)} from ${baseName(it.file)}:${it.line}`);
    if (others.length > named.length) named.push(`and ${counted(others.length - named.length, 'more line')}`);
    return named.length && `From lines not shown: ${named.join(', ')}.`;
}

export function machineCode(section) {
    const {code} = section;
    if (!code) return null;
    const kinds = Object.entries(code.kinds)
        .filter(([kind, count]) => count && kind !== 'marker')
        .map(([kind, count]) => `${decimal(count)} ${kind.replace('_', ' ')}`);
    const facts = [
        `Between its clock reads: ${counted(code.instructions, 'instruction')}` +
            (kinds.length ? ` (${kinds.join(', ')}).` : '.'),
        code.has_loop && 'Some are in a loop.',
        code.has_call && 'It calls a function, whose instructions are not counted.',
        code.copies > 1 && `This is the longest of ${decimal(code.copies)} copies.`,
        code.loads_in_flight && `It leaves ${counted(code.loads_in_flight, 'load')} in flight.`,
        code.earlier_loads && `It waits for ${counted(code.earlier_loads, 'earlier load')}.`,
        code.moved_out && `Outside it: ${counted(code.moved_out, 'instruction')} from its lines.`,
        otherLines(section),
    ];
    return note(facts.filter(Boolean).join(' '));
}
