// Every warning, above the figures that it concerns. A long run of one kind is folded.

import {el} from './dom.js';
import {decimal} from './format.js';
import {run} from './model.js';

const WARNINGS_UNFOLDED = 3;

export function warningLines(warnings, unfolded) {
    const line = ({code, message}) => el('p.warning', el('code', code), el('span', message));
    const kinds = new Map(warnings.map(({code}) => [code, []]));
    for (const warning of warnings) kinds.get(warning.code).push(line(warning));
    return (
        kinds.size &&
        [...kinds.values()].map(lines => {
            const folded = lines.splice(unfolded);
            return [
                lines,
                folded.length && el('details', el('summary', `${decimal(folded.length)} more like these`), folded),
            ];
        })
    );
}

export function warningsPart() {
    return warningLines(run.warnings, WARNINGS_UNFOLDED);
}
