// Numbers as people read them, and as the text report prints them.

import {data, query} from './model.js';
import {clamp} from './numbers.js';

export const UNKNOWN = '–';
const TIME_UNITS = ['ns', 'us', 'ms', 's'];
export const unit = query.unit_names.split('|')[query.unit];
const numberFormats = [];

export function decimal(number, decimals = 0) {
    numberFormats[decimals] ??= new Intl.NumberFormat('en-US', {
        minimumFractionDigits: decimals,
        maximumFractionDigits: decimals,
    });
    return Number.isFinite(number) ? numberFormats[decimals].format(number) : UNKNOWN;
}

export function counted(count, noun, plural = `${noun}s`) {
    return `${decimal(count)} ${count === 1 ? noun : plural}`;
}

export function share(fraction) {
    if (!Number.isFinite(fraction)) return UNKNOWN;
    return fraction > 0 && fraction < 0.0005 ? '<0.1%' : `${decimal(fraction * 100, 1)}%`;
}

// At least three digits; or, given a step, just enough to tell figures that far apart.
export function time(ns, stepNs) {
    if (!Number.isFinite(ns)) return UNKNOWN;
    const fitting = [999.5, 999.5e3, 999.5e6, Infinity].findIndex(limit => ns < limit);
    const thousands = TIME_UNITS.includes(unit) ? TIME_UNITS.indexOf(unit) : fitting;
    const number = ns / 1000 ** thousands;
    const finest = stepNs ? stepNs / 1000 ** thousands : number / 99.95;
    const decimals = number ? clamp(Math.ceil(-Math.log10(finest) - 1e-9), 0, 12) : 0;
    return `${decimal(number, decimals)} ${TIME_UNITS[thousands].replace('u', 'µ')}`;
}

export function cycles(number) {
    return decimal(number, Number.isInteger(number) || number >= 1e5 ? 0 : 1);
}

// Such as 20k, for an axis's round numbers.
export function compact(number) {
    const thousands = [1e4, 1e6, 1e9, Infinity].findIndex(limit => number < limit);
    const scaled = number / 1000 ** thousands;
    const isRound = thousands > 0 && Number.isInteger(Math.round(scaled * 1e6) / 1e4);
    return isRound ? scaled.toLocaleString('en-US') + ' kMG'[thousands] : decimal(number);
}

// These three take a latency in the unit in which `stats` is plotted.
export function latency(stats, value) {
    return stats.in_cycles ? `${cycles(value)} cycles` : time(value / 1000);
}

export function latencyRange(stats, low, high) {
    if (low === high) return latency(stats, low);
    if (stats.in_cycles) return `${decimal(low)} to ${decimal(high)} cycles`;
    const stepNs = Math.min(high - low, high / 100) / 1000;
    return `${time(low / 1000, stepNs)} to ${time(high / 1000, stepNs)}`;
}

export function latencyTick(stats, value, step) {
    return stats.in_cycles ? compact(value) : time(value / 1000, step / 1000);
}

// A time on the timeline, which is in cycles if the input has no times.
export function timestamp(value, step = 1) {
    return data.timeline.in_cycles ? `${compact(value)} cycles` : time(value, step);
}

// For numbers that are typed back into a filter, so they have no commas.
export const identifier = number => (number === null ? UNKNOWN : `${number}`);
