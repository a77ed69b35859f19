// Elements, and the page's list of parts. Users' text enters the page only as text nodes.

// el('p.note', {title: 'x', onclick: f}, 'text', child): the attributes are optional, and false children are skipped.
function el(selector, ...children) {
    const [tag, ...classes] = selector.split('.');
    const node = ['svg', 'path'].includes(tag)
        ? document.createElementNS('http://www.w3.org/2000/svg', tag)
        : document.createElement(tag);
    node.classList.add(...classes);
    for (const [name, value] of Object.entries(children[0]?.constructor === Object ? children.shift() : {})) {
        if (name.startsWith('on')) node[name] = value;
        else node.setAttribute(name, value);
    }
    return fill(node, children);
}

function fill(node, ...children) {
    node.replaceChildren(...children.flat(Infinity).filter(Boolean));
    return node;
}

// `build` returns the part's content, or nothing if the input has none for it. `title` names its link in the top bar.
const parts = [];

function addPart(id, title, build) {
    parts.push({id, title, build});
}

function heading(title, hint, ...controls) {
    return el('div.heading', el('h2', title), el('span.hint', hint), el('div.controls', controls));
}

function note(...children) {
    return el('p.note', children);
}

// Buttons of which one is pressed: at first, that of `chosen`.
function choice(label, options, chosen, onChoose) {
    const buttons = options.map(option =>
        el(
            'button',
            {
                'aria-pressed': option === chosen,
                onclick({target}) {
                    buttons.forEach(button => button.setAttribute('aria-pressed', button === target));
                    onChoose(option);
                },
            },
            option,
        ),
    );
    return el('div.choice', {role: 'group', 'aria-label': label}, el('span.hint', label), el('div', buttons));
}

function menu(label, options, onChoose) {
    return el(
        'select',
        {'aria-label': label, onchange: ({target}) => onChoose(target.selectedIndex)},
        options.map(option => el('option', option)),
    );
}

// How parts tell each other what the reader chose: 'section', 'sm' or 'span'.
const listeners = {section: [], sm: [], span: []};

function on(event, listener) {
    listeners[event].push(listener);
}

function announce(event, subject) {
    listeners[event].forEach(listener => listener(subject));
}
