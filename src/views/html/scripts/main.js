// Builds the page from its parts.

const prefersDark = matchMedia('(prefers-color-scheme: dark)');

function setTheme(theme) {
    document.documentElement.dataset.theme = theme === 'auto' ? (prefersDark.matches ? 'dark' : 'light') : theme;
    prefersDark.onchange = () => setTheme(theme);
    restyleCharts();
}

// One part's fault leaves the others standing, and is not hidden.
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
        choice('theme', ['auto', 'light', 'dark'], 'auto', setTheme),
    ),
    main,
    tooltip,
);
if (data.sections.length) announce('section', data.sections.find(isTimed) ?? sections[0]);
