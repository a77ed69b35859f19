// Loads a trace into Perfetto's trace processor and prints the result of each SQL query, which must be one string.
//
//   node trace_query.js FOLDER TRACE QUERY...
//
// FOLDER holds engine_bundle.js and trace_processor.wasm from a build of Perfetto's UI. The bundle expects to be a web
// worker, and speaks protobuf through a message port.
const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");

const [folder, trace, ...queries] = process.argv.slice(2);
const APPEND = 1,
	FINALIZE = 2,
	QUERY = 3;

function varint(number) {
	return number < 128
		? [number]
		: [(number % 128) + 128, ...varint(Math.floor(number / 128))];
}

function field(number, bytes) {
	return Buffer.concat([
		Buffer.from([...varint(number * 8 + 2), ...varint(bytes.length)]),
		bytes,
	]);
}

// Every length-delimited field that the given field numbers lead to.
function find(message, number, ...deeper) {
	const found = [];
	let at = 0;
	const next = () =>
		message[at] < 128 ? message[at++] : message[at++] - 128 + 128 * next();
	while (at < message.length) {
		const tag = next();
		const value = next();
		if (tag % 8 !== 2) continue;
		const bytes = message.subarray(at, at + value);
		at += value;
		if (tag >> 3 === number)
			found.push(...(deeper.length ? find(bytes, ...deeper) : [bytes]));
	}
	return found;
}

function call(port, method, argument) {
	const replies = [];
	port.postMessage = (bytes) => replies.push(Buffer.from(bytes));
	port.onmessage({
		data: field(1, Buffer.concat([Buffer.from([2 * 8, method]), argument])),
	});
	const reply = Buffer.concat(replies);
	const errors = [
		...find(reply, 1, 5),
		...find(reply, 1, 201, 2),
		...find(reply, 1, 203, 2),
	].join("");
	if (errors) throw new Error(errors);
	return reply;
}

function start() {
	const wasm = fs.readFileSync(path.join(folder, "trace_processor.wasm"));
	globalThis.self = globalThis;
	globalThis.location = { href: "" };
	globalThis.importScripts = () => {};
	globalThis.XMLHttpRequest = class {
		response = wasm;
		open() {}
		send() {}
	};
	vm.runInThisContext(
		fs.readFileSync(path.join(folder, "engine_bundle.js"), "utf8"),
	);
}

start();
// The bundle does not say when it is ready, but by the time that node has nothing left to do, it is.
process.once("beforeExit", () => {
	const port = {};
	globalThis.onmessage({ data: port });
	const bytes = fs.readFileSync(trace);
	for (let at = 0; at < bytes.length; at += 1 << 24)
		call(port, APPEND, field(101, bytes.subarray(at, at + (1 << 24))));
	call(port, FINALIZE, Buffer.alloc(0));
	for (const query of queries) {
		const reply = call(port, QUERY, field(103, field(1, Buffer.from(query))));
		console.log(find(reply, 1, 203, 3, 5).join("").replaceAll("\0", ""));
	}
});
