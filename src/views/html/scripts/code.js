// What a section's machine code holds.

import {el, note} from './dom.js';
import {counted, decimal} from './format.js';

const baseName = path => path.slice(path.lastIndexOf('/') + 1);

// What to show beside one line of the section's own file.
export function instructionsOf(section, line) {
    const found = section.code?.lines.find(it => it.line === line && baseName(it.file) === baseName(section.file));
    return found && el('span.comment', `  ← ${counted(found.instructions, 'instruction')}`);
}

export function machineCode({code}) {
    if (!code) return null;
    const kinds = Object.entries(code.kinds)
        .filter(([kind, count]) => count && kind !== 'marker')
        .map(([kind, count]) => `${decimal(count)} ${kind.replace('_', ' ')}`);
    const facts = [
        `Between its clock reads: ${counted(code.instructions, 'instruction')}` +
            (kinds.length ? ` (${kinds.join(', ')}).` : '.'),
        code.has_loop && 'Some are in a loop.',
        code.copies > 1 && `This is the longest of ${decimal(code.copies)} copies.`,
        code.loads_in_flight && `It leaves ${counted(code.loads_in_flight, 'load')} in flight.`,
        code.earlier_loads && `It waits for ${counted(code.earlier_loads, 'earlier load')}.`,
        code.moved_out && `Outside it: ${counted(code.moved_out, 'instruction')} from its lines.`,
    ];
    return note(facts.filter(Boolean).join(' '));
}
