// The page's data, as page.c wrote it, and what several parts work out from it.

import {records} from './numbers.js';

export const data = JSON.parse(document.getElementById('data').textContent);
export const run = data.run;
export const query = data.query;

export const TIMER_TITLES = {host: 'Host timers', stream: 'Stream timers', kernel: 'All kernels'};
export const isTimer = section => section.kind in TIMER_TITLES;

// A block's number, and its blockIdx where its grid has more than one dimension.
export const blockName = ({block, block_idx: at}) => (at ? `${block} (${at.x}, ${at.y}, ${at.z})` : `${block}`);

export const groupKeys = run.by?.split(',') ?? [];

export function keyName(group, key) {
    if (key === 'value' && group.mixed) return 'mixed values';
    if (group[key] === null) return `no ${key}`;
    return key === 'role' ? group.role : `${key} ${key === 'block' ? blockName(group) : group[key]}`;
}

export const groupName = group => groupKeys.map(key => keyName(group, key)).join(', ');

// Sections and their groups are rows of the report's tables, as docs/report.md defines them, plus a histogram's `bins`.
// A parameter named `stats` takes either.
for (const section of data.sections) {
    section.name = section.section;
    section.groups ??= [];
}

// data.sections has the largest first, and then the timers; these two are in the report's order.
export const sections = data.sections.filter(section => !isTimer(section)).sort((a, b) => a.order - b.order);
export const timers = data.sections.filter(isTimer);
export const sectionsById = new Map(sections.map(section => [section.id, section]));
export const kernelsById = new Map(run.kernels.map((kernel, index) => [query.kernel_ids[index], kernel]));
export const hasManyKernels = run.lengths.kernels > 1;
export const hasManyDevices = run.devices.length > 1;
for (const map of data.maps.sections) sectionsById.get(map.id).map = map;

// A kernel's largest sections get the colours that are easiest to tell apart.
const SECTION_COLOURS = 8;
const coloursUsed = new Map();
for (const section of data.sections) {
    const index = coloursUsed.get(section.kernel_id) ?? 0;
    coloursUsed.set(section.kernel_id, index + 1);
    section.colour = `section-${index % SECTION_COLOURS}`;
}

export const mappedSms = records(data.maps.sms, ['device', 'sm'])
    .map((sm, index) => ({...sm, index}))
    .sort((a, b) => a.device - b.device || a.sm - b.sm);

export const isTimed = section => section.kind !== 'mark';
export const kernelName = name => name || '(unnamed kernel)';

export function sourceLocation({file, line}) {
    return file && file.slice(file.lastIndexOf('/') + 1) + (line ? `:${line}` : '');
}

export function smName({device, sm}) {
    return (hasManyDevices ? `GPU ${device} · ` : '') + (sm === null ? 'unknown SM' : `SM ${sm}`);
}

// Histograms and maps are in cycles, or else in picoseconds. This gives a statistic, such as 'p50', in that unit.
export function plottedValue(stats, key) {
    return stats.in_cycles ? stats.cycles[key] : Math.round(stats.ns[key] * 1e6) / 1e3;
}

// Where a log axis turns linear: at a cycle, or at a nanosecond. section_map.c does the same.
export const kneeOf = stats => (stats.in_cycles ? 1 : 1000);

export const binsOf = stats => records(stats.bins, ['low', 'high', 'count']);
