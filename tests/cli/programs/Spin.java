// Spends three quarters of a second in heavy.
public class Spin {
    static long sink;

    static void heavy(int turns) {
        for (int i = 0; i < turns; i++) sink = sink * sink % 1000003 + 1;
    }

    static void light(int turns) {
        for (int i = 0; i < turns; i++) sink = sink * sink % 1000003 + 2;
    }

    public static void main(String[] arguments) {
        for (long start = System.nanoTime(); System.nanoTime() - start < 1e9;) {
            heavy(300000);
            light(100000);
        }
    }
}
