// The timeline's launches, warps and spans, and their arrangement in rows. timeline.c writes them.

const DEEPEST_LANE = 32;
const ROWS_TRIED = 128;

// Times count from the device's first span, in nanoseconds or, for input with none, in cycles.
const launches = records(data.timeline.launches, ['number', 'device', 'kernel', 'turn', 'start', 'end']);
for (const launch of launches) launch.warps = [];

// Warps and spans are made whole by one literal each, which is several times quicker than adding their fields.
const warps = records(data.timeline.warps, ['launch', 'sm', 'slot', 'block', 'warp', 'role']).map(
    ({launch, sm, slot, block, warp, role}) => ({
        launch: launches[launch],
        sm,
        slot,
        block,
        warp,
        role,
        spans: [],
        lifetime: null,
        start: Infinity,
        end: 0,
        latestCycles: 0,
    }),
);
for (const warp of warps) warp.launch.warps.push(warp);

// A row is the step from the last row's start; the warp, section, cycles, picoseconds and value; and the step in cycles
// from the start of that warp's last row, or null.
function readExcerpt({rows}) {
    const spans = [];
    for (let at = 0, start = 0; at < rows.length; at += 7) {
        start += rows[at];
        const warp = warps[rows[at + 1]];
        const end = start + (data.timeline.in_cycles ? rows[at + 3] : rows[at + 4] / 1000);
        spans.push({
            start,
            end,
            warp,
            section: orNull(rows[at + 2]),
            cycles: orNull(rows[at + 3]),
            ps: orNull(rows[at + 4]),
            value: orNull(rows[at + 5]),
            startCycles: rows[at + 6] === null ? null : (warp.latestCycles += rows[at + 6]),
            lane: 0,
        });
        warp.start = Math.min(warp.start, start);
        warp.end = Math.max(warp.end, end);
    }
    return spans;
}

const keptLifetimes = readExcerpt(data.timeline.lifetimes);
const keptSpans = readExcerpt(data.timeline.spans);
for (const lifetime of keptLifetimes) lifetime.warp.lifetime = lifetime;
for (const span of keptSpans) span.warp.spans.push(span);

// From when an excerpt lacks what this SM ran in this launch: Infinity if it is whole. excerpt.h gives the order.
function lacksFrom({cut}, launch, sm) {
    if (!cut) return Infinity;
    const last = number => number ?? 2 ** 32;
    const order = launch.turn - cut.turn || last(sm) - last(cut.sm) || last(launch.device) - last(cut.device);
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

// What the timeline can show at once: one launch or, if none is missing, all of a device's.
function listScenes() {
    const sceneOf = (name, shown) => ({
        name,
        launches: shown,
        device: shown[0].device,
        start: shown[0].start,
        length: Math.max(1, most(shown.map(launch => launch.end)) - shown[0].start),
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
function smsOf(scene) {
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
            lacksSpansFrom: lacksFrom(spans, scene.launches[0], sm),
            lacksWarpsFrom: lacksFrom(keptLifetimes.length ? lifetimes : spans, scene.launches[0], sm),
        }))
        .sort((a, b) => compareKeys(a.sm, b.sm, 1));
}

const isMark = span => sectionsById.get(span.section)?.kind === 'mark';
const isPause = span => span.section === null; // warpclock's own, to grow a ring or read the time

// Gives each span the first lane that is free, so a nested span lies under its parent. Marks and pauses are drawn over
// the first. Without cycles, starts are whole nanoseconds and lengths are finer, so an overlap of one is none.
function assignLanes(warp) {
    const hasCycles = warp.spans.every(span => span.startCycles !== null);
    const startOf = span => (hasCycles ? span.startCycles : span.start);
    const endOf = span => (hasCycles ? span.startCycles + span.cycles : span.end);
    const slack = hasCycles || data.timeline.in_cycles ? 0 : 1;
    const ends = [];
    warp.spans.sort((a, b) => startOf(a) - startOf(b) || endOf(b) - endOf(a));
    for (const span of warp.spans) {
        if (isMark(span) || isPause(span)) continue;
        const free = ends.findIndex(end => end - slack <= startOf(span));
        span.lane = free < 0 ? Math.min(ends.length, DEEPEST_LANE - 1) : free;
        ends[span.lane] = Math.max(endOf(span), ends[span.lane] ?? 0);
    }
    return Math.max(1, ends.length);
}

// Warps that follow each other in one hardware slot share a row. Where slots are unknown, any that do not overlap do.
function rowsOf(place) {
    const slack = 2 * (run.devices[place.device]?.timeline_error_ns ?? 0);
    const bySlot = new Map(place.warps.map(({slot}) => [slot, []]));
    for (const warp of [...place.warps].sort((a, b) => a.start - b.start)) {
        const rows = bySlot.get(warp.slot);
        let row = rows.slice(-ROWS_TRIED).find(({end}) => end - slack <= warp.start);
        if (!row) rows.push((row = {slot: warp.slot, warps: [], lanes: 1}));
        row.warps.push(warp);
        Object.assign(row, {end: warp.end, lanes: Math.max(row.lanes, assignLanes(warp))});
    }
    const rows = [...bySlot.values()].flat();
    const first = (row, field) => row.warps[0][field];
    return rows.sort(
        (a, b) => a.slot - b.slot || first(a, 'block') - first(b, 'block') || first(a, 'warp') - first(b, 'warp'),
    );
}

const roleName = role => (role === null ? null : (data.timeline.roles[role] ?? `role ${role}`));

function rowName(row) {
    const common = field => (row.warps.every(warp => warp[field] === row.warps[0][field]) ? row.warps[0][field] : null);
    const named = field => common(field) !== null && `${field} ${common(field)}`;
    const who = row.slot === null ? [named('block'), named('warp')] : [named('slot')];
    return [roleName(common('role')), ...who].filter(Boolean).join(' · ');
}
