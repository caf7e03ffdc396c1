// SPDX-License-Identifier: GPL-2.0-or-later
// Exceptions through a recursion that catches at several levels, and deoptimisations.
public class Throws {
	static int sink;

	static void leaf() {
		sink++;
	}

	static int deep(int n) {
		if (n == 0)
			throw new IllegalStateException();
		return deep(n - 1) + 1;
	}

	static void level(int n) {
		try {
			if (n > 0)
				level(n - 1);
			else
				deep(3);
		} catch (IllegalStateException e) {
			if (n < 2)
				throw e;
			leaf();
		}
	}

	static int handle(int i, Object o) {
		if (i % 500 == 0)
			level(3);
		return o.hashCode();
	}

	public static void main(String[] arguments) {
		for (int i = 0; i < 30000; i++)
			handle(i, i < 27000 ? "text" : (Object)1);
	}
}
