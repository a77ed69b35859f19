// Zooming and panning the timeline, by wheel, drag and key.

import {showTip} from './chart.js';
import {clamp} from './numbers.js';

const MIN_RANGE = 10; // nanoseconds or cycles across the whole picture
const DRAG_PIXELS = 4; // less is a click

export function showRange(view, from, length) {
    const shown = clamp(length, Math.min(MIN_RANGE, view.scene.length), view.scene.length);
    view.from = clamp(from, 0, view.scene.length - shown);
    view.to = view.from + shown;
    view.repaint();
}

// What lies at `anchor`, a fraction of the picture's width, stays there.
export function zoom(view, factor, anchor = 0.5) {
    const length = view.to - view.from;
    const wanted = Math.max(length / factor, Math.min(MIN_RANGE, length));
    showRange(view, view.from + (length - wanted) * anchor, wanted);
}

export function pan(view, widths, downPixels = 0) {
    view.scroll = clamp(view.scroll + downPixels, 0, Math.max(0, view.rowsHeight - view.windowHeight));
    showRange(view, view.from + widths * (view.to - view.from), view.to - view.from);
}

export function fitSpan(view, span) {
    const length = Math.max(span.end - span.start, MIN_RANGE);
    view.span = span;
    showRange(view, span.start - view.scene.start - length, 3 * length);
}

const TIMELINE_KEYS = [
    [['w', '+', '='], view => zoom(view, 1.5)],
    [['s', '-'], view => zoom(view, 1 / 1.5)],
    [['a', 'ArrowLeft'], view => pan(view, -0.2)],
    [['d', 'ArrowRight'], view => pan(view, 0.2)],
    [['ArrowUp'], view => pan(view, 0, -60)],
    [['ArrowDown'], view => pan(view, 0, 60)],
    [['0'], view => showRange(view, 0, Infinity)],
];

function panOnDrag(chart, view) {
    const {canvas} = chart;
    let [last, travel] = [null, 0];
    canvas.addEventListener('pointerdown', event => {
        canvas.setPointerCapture(event.pointerId);
        [last, travel] = [event, 0];
    });
    canvas.addEventListener('pointermove', event => {
        if (!canvas.hasPointerCapture(event.pointerId)) return;
        const [across, down] = [last.clientX - event.clientX, last.clientY - event.clientY];
        travel += Math.hypot(across, down);
        last = event;
        pan(view, across / chart.box.width, down);
    });
    canvas.addEventListener('click', event => travel > DRAG_PIXELS && event.stopImmediatePropagation(), true);
}

// The wheel scrolls the page until the picture is clicked, or Ctrl is held, as it is in a pinch.
export function addNavigation(chart, view) {
    const {canvas} = chart;
    canvas.tabIndex = 0;
    panOnDrag(chart, view);
    canvas.addEventListener(
        'wheel',
        event => {
            if (!event.ctrlKey && document.activeElement !== canvas) return;
            event.preventDefault();
            showTip(event, null);
            pan(view, event.deltaX / chart.box.width);
            zoom(view, 2 ** (-event.deltaY / 200), clamp((event.offsetX - chart.box.left) / chart.box.width, 0, 1));
        },
        {passive: false},
    );
    canvas.addEventListener('dblclick', event => {
        const span = chart.tipAt(event)?.span;
        if (span) fitSpan(view, span);
    });
    canvas.addEventListener('keydown', event => {
        const act = TIMELINE_KEYS.find(([keys]) => keys.includes(event.key))?.[1];
        if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        act(view);
    });
}
