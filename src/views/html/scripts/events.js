// How parts tell each other what the user has selected.

const listeners = {section: [], sm: [], span: []};

export function on(event, listener) {
    listeners[event].push(listener);
}

export function emit(event, subject) {
    listeners[event].forEach(listener => listener(subject));
}
