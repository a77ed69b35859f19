// Builds the page from its parts.

import {restyleCharts, tooltip} from './chart.js';
import {detailPart} from './detail.js';
import {el, radioGroup} from './dom.js';
import {emit} from './events.js';
import {headerPart} from './header.js';
import {kernelsPart} from './kernels.js';
import {data, isTimed, sections} from './model.js';
import {omittedPart} from './omitted.js';
import {outliersPart} from './outliers.js';
import {schedPart} from './sched.js';
import {sectionsPart} from './sections.js';
import {smMapPart} from './sm_map.js';
import {timelinePart} from './timeline.js';
import {timersPart} from './timers.js';
import {warningsPart} from './warnings.js';

// In the page's order. `build` returns a part's content, or nothing if the input has none for it. `title` is its link
// in the top bar.
const parts = [
    {id: 'run', build: headerPart},
    {id: 'warnings', build: warningsPart},
    {id: 'timers', title: 'Timers', build: timersPart},
    {id: 'kernels', build: kernelsPart},
    {id: 'sections', title: 'Sections', build: sectionsPart},
    {id: 'detail', build: detailPart},
    {id: 'sms', title: 'SMs', build: smMapPart},
    {id: 'timeline', title: 'Timeline', build: timelinePart},
    {id: 'sched', title: 'Scheduling', build: schedPart},
    {id: 'outliers', title: 'Slowest', build: outliersPart},
    {id: 'thinned', title: 'Left out', build: omittedPart},
];

const prefersDark = matchMedia('(prefers-color-scheme: dark)');

function setTheme(theme) {
    document.documentElement.dataset.theme = theme === 'auto' ? (prefersDark.matches ? 'dark' : 'light') : theme;
    prefersDark.onchange = () => setTheme(theme);
    restyleCharts();
}

// An exception in one part is shown in its place, and the other parts are still built.
function buildPart({id, build}) {
    try {
        const content = build();
        return content && el('section', {id}, content);
    } catch (error) {
        reportError(error);
        return el('section', {id}, el('p.warning', `This part could not be drawn: ${error}`));
    }
}

setTheme('auto');
const main = el('main', parts.map(buildPart));
const links = parts
    .filter(({id, title}) => title && main.querySelector(`#${id}`))
    .map(({id, title}) => el('a', {href: `#${id}`}, title));
document.body.append(
    el(
        'nav',
        el('strong', 'warp', el('span', 'clock')),
        links,
        radioGroup('theme', ['auto', 'light', 'dark'], 'auto', setTheme),
    ),
    main,
    tooltip,
);
if (data.sections.length) emit('section', data.sections.find(isTimed) ?? sections[0]);
