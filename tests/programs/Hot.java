/** Runs long enough to be compiled and deoptimised, and has the JVM handle its own faults. */
public class Hot {
    static int fib(int n) {
        return n < 2 ? n : fib(n - 1) + fib(n - 2);
    }

    static int length(Object of) {
        return of.toString().length();
    }

    static int endless(int n) {
        return endless(n + 1) + 1;
    }

    public static void main(String[] arguments) {
        long sum = fib(22);
        for (int i = 0; i < 20000; i++) {
            try {
                sum += length(i % 5000 == 4999 ? null : i < 15000 ? "abc" : (Object) i);
            } catch (NullPointerException expected) {
                sum++;
            }
        }
        try {
            endless(0);
        } catch (StackOverflowError expected) {
            sum++;
        }
        System.gc();
        System.out.println(sum);
    }
}
