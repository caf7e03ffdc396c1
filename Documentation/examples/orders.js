// SPDX-License-Identifier: GPL-2.0-or-later
// Three ways to reach one function; see languages.md.
function price(item) {
	return String(item * item).length;
}

function quote(count) {
	let total = 0;
	for (let item = 0; item < count; item++)
		total += price(item);
	return total;
}

function refund(item) {
	if (price(item))
		throw new Error('refused');
}

function main() {
	for (let item = 0; item < 100; item++) {
		quote(50);
		try {
			refund(item);
		} catch {
			price(item);
		}
	}
}

main();
