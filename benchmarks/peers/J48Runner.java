import java.io.BufferedReader;
import java.io.FileReader;
import java.io.InputStreamReader;
import weka.classifiers.trees.J48;
import weka.core.Instances;

/** For each line "FILE.arff [J48 options]" on standard input, fits J48 and prints "seconds leaves predictions...". */
public class J48Runner {
    public static void main(String[] arguments) throws Exception {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = requests.readLine()) != null; ) {
            String[] words = line.split("\t");
            Instances data = new Instances(new BufferedReader(new FileReader(words[0])));
            data.setClassIndex(data.numAttributes() - 1);
            J48 tree = new J48();
            tree.setOptions(java.util.Arrays.copyOfRange(words, 1, words.length));
            long start = System.nanoTime();
            tree.buildClassifier(data);
            StringBuilder answer = new StringBuilder().append((System.nanoTime() - start) / 1e9);
            answer.append(' ').append((int) tree.measureNumLeaves());
            for (int row = 0; row < data.numInstances(); row++) {
                answer.append(' ').append((int) tree.classifyInstance(data.instance(row)));
            }
            System.out.println(answer);
        }
    }
}
