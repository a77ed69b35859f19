// The source lines around a section.

import {instructionsOf} from './code.js';
import {el, note} from './dom.js';

const SOURCE_TOKENS = /(\/\/.*|\/\*.*?(?:\*\/|$)|^\s*\* .*|"(?:[^"\\]|\\.)*"|\bWCLK_\w+)/;

// Splitting on a group leaves the tokens at the odd places.
function colouredLine(text) {
    const kindOf = token => (token[0] === '"' ? 'string' : token[0] === 'W' ? 'marker' : 'comment');
    return text.split(SOURCE_TOKENS).map((piece, index) => (index % 2 ? el(`span.${kindOf(piece)}`, piece) : piece));
}

export function sourceLines(section) {
    const {first, lines, absence} = section.source;
    if (!section.file || !section.line) return null;
    if (absence === 'changed')
        return note(`No source is shown: ${section.file} does not have this marker on line ${section.line}.`);
    if (absence)
        return note(`No source is shown: ${section.file} was not found. Make the report in the folder that holds it.`);
    return el(
        'pre.source',
        lines.map((text, index) =>
            el(
                first + index === section.line ? 'div.marked' : 'div',
                el('span.number', `${first + index}`),
                colouredLine(text),
                instructionsOf(section, first + index),
            ),
        ),
    );
}
