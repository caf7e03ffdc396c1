// SPDX-License-Identifier: GPL-2.0-or-later
// A class is loaded while six compiled calls are open, which assumed that it did not exist.
public class Deoptimised {
	static class Base {
		int step() { return 1; }
	}

	static class Derived extends Base {
		int step() { return 2; }
	}

	static final RuntimeException FAILURE = new RuntimeException();
	static Base base = new Base();

	static void atTwo() {}
	static void atFour() {}
	static void invalidate() { base = new Derived(); }

	static int level(int n, boolean invalidates, boolean fails) {
		int result = 0;

		if (n == 6) {
			if (invalidates)
				invalidate();
			if (fails)
				throw FAILURE;
			return 0;
		}
		try {
			result = level(n + 1, invalidates, fails);
		} catch (RuntimeException e) {
			if (n != 4)
				throw e;
		}
		if (n == 2)
			atTwo();
		if (n == 4)
			atFour();
		return result + base.step();
	}

	static void outer(boolean fails) {
		for (int i = 0; i < 100; i++)
			level(1, false, i % 10 == 0);
		level(1, true, fails);
	}

	public static void main(String[] arguments) {
		outer(arguments[0].equals("throw"));
	}
}
