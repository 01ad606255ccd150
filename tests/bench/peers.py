"""Times a model in one of its own runtimes: peers.py RUNTIME MODEL INPUT.npy THREADS.

Each line on standard input asks for a number of runs, and gets their median in milliseconds. A
runtime takes its number of threads once, so each has a process of its own.
"""

import statistics
import sys
import time
from collections.abc import Callable

import numpy as np

Run = Callable[[], object]


def tensorflow(model: str, data: np.ndarray, threads: int, xla: bool = False) -> Run:
    import tensorflow as tf

    tf.config.threading.set_intra_op_parallelism_threads(threads)
    tf.config.threading.set_inter_op_parallelism_threads(threads)
    loaded = tf.saved_model.load(model)
    signature = loaded.signatures["serving_default"]
    function = tf.function(signature, jit_compile=True) if xla else signature
    tensor = tf.constant(data)
    return lambda: (loaded, [output.numpy() for output in function(tensor).values()])


def tflite(model: str, data: np.ndarray, threads: int) -> Run:
    import tensorflow as tf

    interpreter = tf.lite.Interpreter(model, num_threads=threads)
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], data)
    return interpreter.invoke


def onnxruntime(model: str, data: np.ndarray, threads: int) -> Run:
    import onnxruntime as ort

    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    session = ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    return lambda: session.run(None, {session.get_inputs()[0].name: data})


RUNTIMES: dict[str, Callable[[str, np.ndarray, int], Run]] = {
    "TensorFlow": tensorflow,
    "XLA": lambda model, data, threads: tensorflow(model, data, threads, xla=True),
    "TFLite": tflite,
    "ONNX Runtime": onnxruntime,
}


def main() -> None:
    runtime, model, data, threads = sys.argv[1:]
    run = RUNTIMES[runtime](model, np.load(data), int(threads))
    for request in sys.stdin:
        times = []
        for _ in range(int(request) + 1):
            start = time.perf_counter()
            run()
            times.append(time.perf_counter() - start)
        print(statistics.median(times[1:]) * 1000, flush=True)


if __name__ == "__main__":
    main()
