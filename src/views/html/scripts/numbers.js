// Small helpers for numbers and arrays of them.

export const sum = numbers => numbers.reduce((total, number) => total + number, 0);
export const minOf = numbers => numbers.reduce((a, b) => Math.min(a, b), Infinity);
export const maxOf = numbers => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
export const clamp = (number, low, high) => Math.max(low, Math.min(high, number));

// -1 stands for unknown in a flat array of numbers.
export const orNull = number => (number === -1 ? null : number);

// Turns a flat array into objects, with one number for each of `columns`.
export function records(numbers, columns) {
    const list = [];
    for (let at = 0; at < numbers.length; ) {
        const record = {};
        for (const column of columns) record[column] = orNull(numbers[at++]);
        list.push(record);
    }
    return list;
}

const collator = new Intl.Collator('en', {numeric: true});

// Unknown values come last, whichever way a column is sorted.
export function compareKeys(a, b, direction) {
    if (a === null || b === null) return (a === null) - (b === null);
    return direction * (typeof a === 'number' && typeof b === 'number' ? a - b : collator.compare(a, b));
}
