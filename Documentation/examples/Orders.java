// SPDX-License-Identifier: GPL-2.0-or-later
// Three ways to reach one function; see languages.md.
public class Orders {
	static int price(int item) {
		return Integer.toString(item * item).length();
	}

	static int quote(int count) {
		int total = 0;
		for (int item = 0; item < count; item++)
			total += price(item);
		return total;
	}

	static void refund(int item) {
		if (price(item) > 0)
			throw new IllegalStateException();
	}

	public static void main(String[] arguments) {
		for (int item = 0; item < 100; item++) {
			quote(50);
			try {
				refund(item);
			} catch (IllegalStateException refused) {
				price(item);
			}
		}
	}
}
