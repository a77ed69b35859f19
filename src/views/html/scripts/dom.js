// Makes elements. Users' text enters the page only as text nodes.

// el('p.note', {title: 'x', onclick: f}, 'text', child): the attributes are optional, and false children are skipped.
export function el(selector, ...children) {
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

export function fill(node, ...children) {
    node.replaceChildren(...children.flat(Infinity).filter(Boolean));
    return node;
}

export function heading(title, hint, ...controls) {
    return el('div.heading', el('h2', title), el('span.hint', hint), el('div.controls', controls));
}

export function note(...children) {
    return el('p.note', children);
}

// Radio buttons, with `chosen` pressed at first.
export function radioGroup(label, options, chosen, onChoose) {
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

export function menu(label, options, onChoose) {
    return el(
        'select',
        {'aria-label': label, onchange: ({target}) => onChoose(target.selectedIndex)},
        options.map(option => el('option', option)),
    );
}

export function clipped(text) {
    return el('span.clipped', {title: text}, text);
}
