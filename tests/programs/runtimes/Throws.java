// SPDX-License-Identifier: GPL-2.0-or-later
// Exceptions between interpreted and compiled methods, and a deoptimisation.
public class Throws {
	static int deep(int n) {
		if (n == 0)
			throw new IllegalStateException();
		return deep(n - 1) + 1;
	}

	static int handle(int i, Object o) {
		try {
			return i % 50 == 0 ? deep(3) : o.hashCode();
		} catch (IllegalStateException e) {
			return 0;
		}
	}

	public static void main(String[] arguments) {
		for (int i = 0; i < 8000; i++)
			handle(i, i < 7000 ? "text" : (Object)1);
	}
}
