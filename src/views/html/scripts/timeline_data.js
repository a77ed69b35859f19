// The timeline's launches, warps and spans, as timeline.c wrote them.

import {decimal} from './format.js';
import {data, hasManyDevices, kernelsById, mappedSms, sectionsById} from './model.js';
import {compareKeys, maxOf, orNull, records} from './numbers.js';

// Times count from the device's first span, in nanoseconds or, for input with none, in cycles.
export const launches = records(data.timeline.launches, ['number', 'device', 'kernel', 'launch_index', 'start', 'end']);
for (const launch of launches) launch.warps = [];

// A track is what one warp did in one role.
const tracks = records(data.timeline.tracks, ['warp_index', 'launch', 'sm', 'slot', 'block', 'warp', 'role']);

// Each warp and span gets all its fields in one literal, which is several times quicker than adding their fields.
export const warps = [];
for (const {warp_index: index, launch, sm, slot, block, warp, role} of tracks) {
    warps[index] ??= {
        launch: launches[launch],
        sm,
        slot,
        block,
        warp,
        roles: [],
        spans: [],
        lifetime: null,
        start: Infinity,
        end: 0,
        latestCycles: 0,
    };
    if (role !== null) warps[index].roles.push(role);
}
for (const warp of warps) warp.launch.warps.push(warp);

// A row has seven numbers: its start less the previous row's; the track, section, cycles, picoseconds and value; and
// its start in cycles less that of the same warp's previous row, or null.
function readExcerpt({rows}) {
    const spans = [];
    for (let at = 0, start = 0; at < rows.length; at += 7) {
        start += rows[at];
        const track = tracks[rows[at + 1]];
        const warp = warps[track.warp_index];
        const end = start + (data.timeline.in_cycles ? rows[at + 3] : rows[at + 4] / 1000);
        spans.push({
            start,
            end,
            warp,
            role: track.role,
            section: orNull(rows[at + 2]),
            cycles: orNull(rows[at + 3]),
            ps: orNull(rows[at + 4]),
            value: orNull(rows[at + 5]),
            startCycles: rows[at + 6] === null ? null : (warp.latestCycles += rows[at + 6]),
            subtrack: 0,
        });
        warp.start = Math.min(warp.start, start);
        warp.end = Math.max(warp.end, end);
    }
    return spans;
}

export const keptLifetimes = readExcerpt(data.timeline.lifetimes);
export const keptSpans = readExcerpt(data.timeline.spans);
for (const lifetime of keptLifetimes) lifetime.warp.lifetime = lifetime;
for (const span of keptSpans) span.warp.spans.push(span);

// The time from which this SM's spans of this launch were cut from the page, or Infinity. excerpt.h gives the order.
function cutFrom({cut}, launch, sm) {
    if (!cut) return Infinity;
    const last = number => number ?? 2 ** 32;
    const order =
        launch.launch_index - cut.launch_index || last(sm) - last(cut.sm) || last(launch.device) - last(cut.device);
    return order < 0 ? Infinity : order > 0 ? launch.start : Math.max(launch.start, cut.start);
}

function launchName({number, device, kernel}) {
    const known = [
        hasManyDevices && `GPU ${device}`,
        number !== null && `launch ${number}`,
        kernelsById.get(kernel)?.kernel,
    ];
    return known.filter(Boolean).join(' · ').slice(0, 80) || 'all spans';
}

// A scene is what the timeline shows at once: one launch or, if none is missing, all of a device's.
export function listScenes() {
    const sceneOf = (name, shown) => ({
        name,
        launches: shown,
        device: shown[0].device,
        start: shown[0].start,
        length: Math.max(1, maxOf(shown.map(launch => launch.end)) - shown[0].start),
    });
    const ordered = [...launches].sort((a, b) => a.device - b.device || a.start - b.start);
    const devices =
        data.timeline.spans.cut || data.timeline.lifetimes.cut ? [] : new Set(ordered.map(({device}) => device));
    const together = [...devices].map(device => ordered.filter(launch => launch.device === device));
    return [
        ...together
            .filter(shown => shown.length > 1)
            .map(shown =>
                sceneOf(
                    `${hasManyDevices ? `GPU ${shown[0].device} · ` : ''}all ${decimal(shown.length)} launches`,
                    shown,
                ),
            ),
        ...ordered.map(launch => sceneOf(launchName(launch), [launch])),
    ];
}

// Every SM that the device is known to have used, with its warps in the scene and what is missing of them.
export function smTracksOf(scene) {
    const bySm = new Map(mappedSms.filter(({device}) => device === scene.device).map(({sm}) => [sm, []]));
    for (const warp of scene.launches.flatMap(launch => launch.warps)) {
        if (!bySm.has(warp.sm)) bySm.set(warp.sm, []);
        bySm.get(warp.sm).push(warp);
    }
    const {spans, lifetimes} = data.timeline;
    return [...bySm]
        .map(([sm, list]) => ({
            sm,
            device: scene.device,
            warps: list,
            spansCutFrom: cutFrom(spans, scene.launches[0], sm),
            warpsCutFrom: cutFrom(keptLifetimes.length ? lifetimes : spans, scene.launches[0], sm),
        }))
        .sort((a, b) => compareKeys(a.sm, b.sm, 1));
}

export const isMark = span => sectionsById.get(span.section)?.kind === 'mark';
export const isPause = span => span.section === null; // warpclock's own, to grow a ring or read the time

export const roleName = role => (role === null ? null : (data.timeline.roles[role] ?? `role ${role}`));
