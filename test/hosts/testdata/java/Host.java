import java.util.stream.IntStream;

/** The JVM relies on SIGSEGV for null checks and stack overflow, and on SIGFPE for division. */
public class Host {
    static native long runJob(int seed, boolean stray);

    static volatile int[] nothing;
    static volatile int zero;

    static int recurse(int depth) {
        return recurse(depth + 1) + 1;
    }

    static boolean throwsA(Class<?> kind, Runnable action) {
        try {
            action.run();
            return false;
        } catch (RuntimeException | StackOverflowError e) {
            return kind.isInstance(e);
        }
    }

    static boolean round(int seed) {
        boolean right = runJob(seed, false) == seed * (4095L * 4096 / 2);
        System.gc();
        return right
            && throwsA(NullPointerException.class, () -> zero = nothing.length)
            && throwsA(ArithmeticException.class, () -> zero = 1 / zero)
            && throwsA(StackOverflowError.class, () -> recurse(0))
            && runJob(seed, true) < 0;
    }

    public static void main(String[] args) {
        System.load(args[0]);
        System.out.println(IntStream.range(0, 12).parallel().allMatch(Host::round) ? "ok" : "wrong");
    }
}
