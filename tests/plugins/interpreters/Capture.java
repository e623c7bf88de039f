import java.util.ArrayList;
import java.util.List;

/** A user's own capture. FAULT names the bug to plant in it. */
class Capture {
    static final String fault = System.getenv().getOrDefault("FAULT", "");

    static List<StackTraceElement> framecheck_capture(int skip, int count) {
        StackTraceElement[] whole = new Throwable().getStackTrace();
        List<StackTraceElement> taken = new ArrayList<>();
        int first = fault.equals("wrong-skip") && skip > 1 ? skip + 2 : skip + 1;
        for (int i = first; i < whole.length && taken.size() != count; i++) {
            StackTraceElement at = whole[i];
            if (fault.equals("shifted-line") && at.getMethodName().startsWith("lambda$"))
                at = new StackTraceElement(
                        at.getClassName(), at.getMethodName(), at.getFileName(), at.getLineNumber() + 1);
            if (!fault.equals("dropped-frame") || !at.getMethodName().equals("<init>"))
                taken.add(at);
        }
        return taken;
    }
}
