// Arranges one SM's warps in rows, and each warp's spans in subtracks so that nested spans lie under their parents.

import {data, run} from './model.js';
import {isMark, isPause, roleName} from './timeline_data.js';

const MAX_SUBTRACKS = 32;
const ROWS_TRIED = 128; // for each warp, so that a layout takes linear time

// Gives each span the first free subtrack, and returns their number. Marks and pauses are drawn over
// the first. Without cycles, starts are rounded to whole nanoseconds, so an overlap of 1 ns is ignored.
function assignSubtracks(warp) {
    const hasCycles = warp.spans.every(span => span.startCycles !== null);
    const startOf = span => (hasCycles ? span.startCycles : span.start);
    const endOf = span => (hasCycles ? span.startCycles + span.cycles : span.end);
    const slack = hasCycles || data.timeline.in_cycles ? 0 : 1;
    const ends = [];
    warp.spans.sort((a, b) => startOf(a) - startOf(b) || endOf(b) - endOf(a));
    for (const span of warp.spans) {
        if (isMark(span) || isPause(span)) continue;
        const free = ends.findIndex(end => end - slack <= startOf(span));
        span.subtrack = free < 0 ? Math.min(ends.length, MAX_SUBTRACKS - 1) : free;
        ends[span.subtrack] = Math.max(endOf(span), ends[span.subtrack] ?? 0);
    }
    return Math.max(1, ends.length);
}

// Warps that follow each other in one hardware slot share a row. Where slots are unknown, any that do not overlap do.
export function rowsOf(smTrack) {
    const slack = 2 * (run.devices[smTrack.device]?.timeline_error_ns ?? 0);
    const bySlot = new Map(smTrack.warps.map(({slot}) => [slot, []]));
    for (const warp of [...smTrack.warps].sort((a, b) => a.start - b.start)) {
        const rows = bySlot.get(warp.slot);
        let row = rows.slice(-ROWS_TRIED).find(({end}) => end - slack <= warp.start);
        if (!row) rows.push((row = {slot: warp.slot, warps: [], subtracks: 1}));
        row.warps.push(warp);
        Object.assign(row, {end: warp.end, subtracks: Math.max(row.subtracks, assignSubtracks(warp))});
    }
    const rows = [...bySlot.values()].flat();
    const first = (row, field) => row.warps[0][field];
    return rows.sort(
        (a, b) => a.slot - b.slot || first(a, 'block') - first(b, 'block') || first(a, 'warp') - first(b, 'warp'),
    );
}

export function rowName(row) {
    const common = field => (row.warps.every(warp => warp[field] === row.warps[0][field]) ? row.warps[0][field] : null);
    const named = field => common(field) !== null && `${field} ${common(field)}`;
    const who = row.slot === null ? [named('block'), named('warp')] : [named('slot')];
    const roles = new Set(row.warps.flatMap(warp => (warp.roles.length ? warp.roles : [null])));
    return [roles.size === 1 && roleName([...roles][0]), ...who].filter(Boolean).join(' · ');
}
