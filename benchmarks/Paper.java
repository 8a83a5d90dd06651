import com.yahoo.labs.samoa.instances.Instance;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.*;
import moa.classifiers.Classifier;
import moa.options.ClassOption;
import moa.options.OptionHandler;
import moa.streams.InstanceStream;

/** The first paper's 160 runs on MOA. Arguments: a seed and, to save the streams, a folder. */
public class Paper {
  static final int TRAIN = 1_000, ROWS = 101_000;
  static final List<String> STRATEGIES = List.of("1NQ", "2TNL", "3TLe", "4Dyn");
  static final Map<String, String> LEARNERS =
      Map.of("NaiveBayes", "bayes.NaiveBayes", "HoeffdingTreeNB", "trees.HoeffdingTree -l NB");

  public static void main(String[] args) throws Exception {
    var streams = new TreeMap<String, String>();
    for (int f = 1; f <= 10; f++) streams.put("agrawal%02d".formatted(f), "AgrawalGenerator -f " + f);
    for (int f = 1; f <= 4; f++) streams.put("sea0" + f, "SEAGenerator -f " + f);
    String[] planes = {"", "-c 3", "-c 5 -a 50"}, trees = {"", "-c 3", "-c 5 -o 10 -u 40"};
    for (int i = 0; i < 3; i++) {
      streams.put("hyperpl0" + (i + 1), "HyperplaneGenerator " + planes[i]);
      streams.put("tree0" + (i + 1), "RandomTreeGenerator -r " + args[0] + " " + trees[i]);
    }
    Instance[] warmUp = generate("AgrawalGenerator");
    for (String learner : LEARNERS.values()) for (String s : STRATEGIES) run(warmUp, learner, s);

    System.out.println("stream,learner,strategy,n_correct,n_wrong,n_asked,seconds");
    for (String name : streams.keySet()) {
      Instance[] rows = generate(streams.get(name).trim() + " -i " + args[0]);
      for (String learner : LEARNERS.keySet())
        for (String s : STRATEGIES)
          System.out.println(String.join(",", name, learner, s, run(rows, LEARNERS.get(learner), s)));
      if (args.length > 1) save(rows, Path.of(args[1], name + ".csv"));
    }
  }

  static <T> T make(String options, Class<T> type) throws Exception {
    Object made = ClassOption.cliStringToObject(options, type, null);
    ((OptionHandler) made).prepareForUse();
    return type.cast(made);
  }

  static Instance[] generate(String options) throws Exception {
    InstanceStream stream = make("generators." + options, InstanceStream.class);
    Instance[] rows = new Instance[ROWS];
    Arrays.setAll(rows, i -> stream.nextInstance().getData());
    return rows;
  }

  static void save(Instance[] rows, Path file) throws Exception {
    try (var out = new PrintWriter(file.toFile())) {
      for (int j = 0; j < rows[0].numInputAttributes(); j++) out.print("x" + j + ",");
      out.println("class");
      for (Instance row : rows) {
        var line = new StringJoiner(",");
        for (int j = 0; j < row.numAttributes(); j++) // c100, c101, ... sort in MOA's order
          line.add(row.attribute(j).isNominal() ? "c" + (100 + (int) row.value(j)) : "" + row.value(j));
        out.println(line);
      }
    }
  }

  static String run(Instance[] rows, String options, String strategy) throws Exception {
    Classifier learner = make(options, Classifier.class);
    boolean adapts = strategy.equals("4Dyn"), learns = adapts || strategy.equals("3TLe");
    long started = System.nanoTime();
    for (int i = 0; i < TRAIN; i++) learner.trainOnInstance(rows[i]);
    // Sorted by falling confidence; a wrong prediction's entry has 0 beside it, a right one's 1.
    var ranking = new ArrayList<double[]>();
    Comparator<double[]> order = (a, b) -> Double.compare(b[0], a[0]);
    double threshold = 0;
    int[] counts = new int[3];
    for (int i = 0; i < ROWS; i++) {
      double[] votes = learner.getVotesForInstance(rows[i]);
      int best = moa.core.Utils.maxIndex(votes);
      double total = moa.core.Utils.sum(votes), confidence = total > 0 ? votes[best] / total : 0;
      boolean right = best == (int) rows[i].classValue(), asks = confidence < threshold;
      if (i >= TRAIN) counts[asks ? 2 : right ? 0 : 1]++;
      if (asks && learns) learner.trainOnInstance(rows[i]);
      if (i < TRAIN || asks && adapts) {
        double[] entry = {confidence, right ? 1 : 0};
        int at = Collections.binarySearch(ranking, entry, order);
        ranking.add(at < 0 ? -at - 1 : at, entry);
        if (i >= TRAIN - 1 && !strategy.equals("1NQ")) threshold = bestThreshold(ranking);
      }
    }
    return counts[0] + "," + counts[1] + "," + counts[2] + "," + (System.nanoTime() - started) / 1e9;
  }

  static double bestThreshold(List<double[]> ranking) {
    double best = -1, threshold = 0, right = 0;
    for (int k = 1, n = ranking.size(); k <= n; k++) {
      double[] entry = ranking.get(k - 1);
      right += entry[1];
      double emic = 1.25 * right / (0.25 * n + k);
      if (emic > best && (k == n || ranking.get(k)[0] != entry[0])) {
        best = emic;
        threshold = entry[0];
      }
    }
    return threshold;
  }
}
