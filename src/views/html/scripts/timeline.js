// The timeline: how many warps each SM held, and below that each warp of one SM, on one axis of time.

import {Chart} from './chart.js';
import {chip, RAMPS, rampKey} from './colours.js';
import {clipped, el, fill, heading, menu, note} from './dom.js';
import {on} from './events.js';
import {counted, decimal, timestamp} from './format.js';
import {data, mappedSms, run, sections, smName} from './model.js';
import {clamp, maxOf, sum} from './numbers.js';
import {keptLifetimes, keptSpans, launches, listScenes, smTracksOf, warps} from './timeline_data.js';
import {drawSms, drawWarps} from './timeline_draw.js';
import {addNavigation, fitSpan, pan, showRange, zoom} from './timeline_input.js';
import {rowsOf} from './timeline_rows.js';

const MAX_WINDOW_HEIGHT = 580;

function peakResident({warps: list}) {
    const changes = [...list.map(({start}) => [start, 1]), ...list.map(({end}) => [end, -1])];
    changes.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
    let resident = 0;
    return maxOf(changes.map(([, change]) => (resident += change)));
}

function cutNote(launch, {sm}) {
    const filters = [launch.number !== null && `--launch ${launch.number}`, sm !== null && `--sm ${sm}`].filter(
        Boolean,
    );
    const isAlone = !keptSpans.some(({warp}) => warp.launch !== launch || warp.sm !== sm);
    const advice =
        isAlone || !filters.length ? 'narrow the report with --block, --warp or --section' : `add ${filters.join(' ')}`;
    return note(`The page had no room for the spans under the stripes. To see more of them, ${advice}.`);
}

// The `view` that timeline_draw.js paints and timeline_input.js moves. It holds the `scene` (the launches on show) with
// its `smTracks`, the selected `smTrack` with its `rows`, the visible times `from` and `to`, and `scroll` in pixels.
class Timeline {
    constructor() {
        const margins = {left: 132, right: 12};
        this.scenes = listScenes();
        this.sms = new Chart('residents', {...margins, top: 8, bottom: 8}, (ctx, box) =>
            drawSms(ctx, box, this, smTrack => this.selectSm(smTrack)),
        );
        this.warps = new Chart('warps', {...margins, top: 2, bottom: 24}, (ctx, box) => drawWarps(ctx, box, this));
        [this.sms, this.warps].forEach(chart => addNavigation(chart, this));
        this.sceneMenu = menu(
            'launch',
            this.scenes.map(scene => scene.name),
            index => this.showScene(this.scenes[index]),
        );
        [this.smsHead, this.warpsHead, this.cutNotice] = [el('div.heading'), el('div.heading'), el('div')];
    }

    // Charts paint themselves when they first enter the page.
    repaint() {
        this.shown.textContent = [this.from, this.to]
            .map(at => timestamp(Math.round(at), (this.to - this.from) / 100))
            .join(' to ');
        if (!this.shown.isConnected) return;
        this.request ||= requestAnimationFrame(() => {
            this.request = 0;
            [this.sms, this.warps].forEach(chart => chart.paint());
        });
    }

    // Without an `sm`, keeps the selected SM if it has warps in this scene.
    showScene(scene, sm) {
        const smTracks = smTracksOf(scene);
        Object.assign(this, {
            scene,
            smTracks,
            from: 0,
            to: scene.length,
            peakResident: Math.max(1, maxOf(smTracks.map(peakResident))),
        });
        this.sceneMenu.selectedIndex = this.scenes.indexOf(scene);
        this.smMenu = menu('SM', smTracks.map(smName), index => this.selectSm(smTracks[index]));
        this.shown = el('span.hint.shown');
        fill(
            this.smsHead,
            el('h3', 'Resident warps'),
            this.shown,
            el(
                'div.controls',
                data.timeline.spans.cut && el('span.key', chip('ink'), 'SMs whose spans are in this page'),
                rampKey(RAMPS.presence, '0', counted(this.peakResident, 'warp')),
            ),
        );
        const busy = smTracks.filter(smTrack => smTrack.warps.length);
        const chosen =
            sm === undefined
                ? busy.find(smTrack => smTrack.sm === this.smTrack?.sm)
                : smTracks.find(smTrack => smTrack.sm === sm);
        this.selectSm(chosen ?? busy[0]);
        this.sms.show(
            `Resident warps of ${counted(smTracks.length, 'SM')}`,
            Math.min(600, smTracks.length * clamp(Math.floor(270 / smTracks.length), 1, 16)),
        );
    }

    layOutRows() {
        const subtracks = sum(this.rows.map(row => row.subtracks));
        this.subtrackHeight = clamp(Math.floor((MAX_WINDOW_HEIGHT - this.rows.length) / subtracks), 5, 18);
        this.rowsHeight = 0;
        for (const row of this.rows) {
            Object.assign(row, {top: this.rowsHeight, height: row.subtracks * this.subtrackHeight + 1});
            this.rowsHeight += row.height;
        }
        this.windowHeight = clamp(this.rowsHeight, 20, MAX_WINDOW_HEIGHT);
    }

    selectSm(smTrack) {
        Object.assign(this, {smTrack, rows: rowsOf(smTrack), scroll: 0});
        this.layOutRows();
        this.smMenu.selectedIndex = this.smTracks.indexOf(smTrack);
        const spans = smTrack.warps.flatMap(warp => warp.spans);
        const present = new Set(spans.map(span => span.section));
        const key = (colour, name) => el('span.key', chip(colour), clipped(name));
        fill(
            this.warpsHead,
            el('h3', 'Warps of'),
            this.smMenu,
            el(
                'div.controls',
                sections.filter(({id}) => present.has(id)).map(({colour, name}) => key(colour, name)),
                present.has(null) && key('dim', 'warpclock’s own work'),
                smTrack.warps.some(warp => warp.lifetime) && key('lifetime', 'rest of the warp’s life'),
            ),
        );
        fill(this.cutNotice, smTrack.spansCutFrom < Infinity && cutNote(this.scene.launches[0], smTrack));
        this.warps.show(
            `${counted(spans.length, 'span')} of ${counted(smTrack.warps.length, 'warp')} on ${smName(smTrack)}`,
            this.windowHeight,
        );
        this.repaint();
    }

    // Shows a launch that passes `isWanted`: in the current scene if it has one, and else the first.
    showFirst(isWanted, sm) {
        const holds = scene => scene?.launches.some(isWanted);
        const scene = holds(this.scene) ? this.scene : this.scenes.find(one => one.launches.length === 1 && holds(one));
        if (scene && (scene !== this.scene || sm !== undefined)) this.showScene(scene, sm);
    }

    showSpan(span) {
        this.showFirst(launch => launch === span.warp.launch, span.warp.sm);
        pan(this, 0, this.rows.find(row => row.warps.includes(span.warp)).top - this.windowHeight / 2);
        fitSpan(this, span);
        this.warps.canvas.scrollIntoView({block: 'center'});
    }
}

function timelineCaveats() {
    const errorNs = maxOf(run.devices.map(device => device.timeline_error_ns ?? 0));
    const {in_cycles: inCycles} = data.timeline;
    return note(
        [
            'Drag to pan. Zoom with Ctrl and the wheel, or click first and use the wheel or W, A, S and D.',
            'Double-click a span to fit it.',
            !inCycles && errorNs > 0 && `A span’s place is within ±${decimal(errorNs)} ns.`,
            inCycles &&
                (mappedSms.length
                    ? 'SMs share no cycle counter, so each counts from its own first span.'
                    : 'The input names no SM, so all starts are taken to be from one counter.'),
            !keptLifetimes.length && 'With no lifetimes, a warp counts as resident from its first span to its last.',
            warps.some(({warp}) => warp === null) && 'Spans that name no warp are drawn as one warp’s.',
            run.dropped + run.set_aside + run.broken_promises && 'Lost spans leave gaps, which are not idle time.',
            run.devices.some(({sample}) => sample?.one_in > 1 || sample?.warps) &&
                'Only some warps were recorded, so the SMs were fuller than they look.',
            run.overhead_subtracted && 'Spans are drawn as measured, with the markers’ cost in them.',
        ]
            .filter(Boolean)
            .join(' '),
    );
}

export function timelinePart() {
    if (!launches.length) {
        const cause = 'The input does not say when its spans began. Give the CSV a start or start_ns column.';
        return data.timeline.unplaced && !data.timeline.placed && [heading('Timeline'), note(cause)];
    }
    const view = new Timeline();
    let kernel = data.sections[0]?.kernel_id;
    view.showFirst(launch => launch.kernel === kernel);
    if (!view.scene) view.showScene(view.scenes[0]);
    on('section', section => {
        kernel = section.kernel_id;
        view.showFirst(launch => launch.kernel === kernel);
    });
    on('sm', ({device, sm}) => view.showFirst(launch => launch.kernel === kernel && launch.device === device, sm));
    on('span', span => view.showSpan(span));
    const button = (text, label, onclick) => el('button', {'aria-label': label, onclick}, text);
    const zoomButtons = el(
        'div.choice',
        el(
            'div',
            button('−', 'zoom out', () => zoom(view, 0.5)),
            button('+', 'zoom in', () => zoom(view, 2)),
            button('fit', 'fit', () => showRange(view, 0, Infinity)),
        ),
    );
    return [
        heading('Timeline', null, view.sceneMenu, zoomButtons),
        view.smsHead,
        view.sms.canvas,
        view.warpsHead,
        view.warps.canvas,
        view.cutNotice,
        timelineCaveats(),
    ];
}
