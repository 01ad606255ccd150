<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-stepwell-workspace">
    <comment>Stepwell workspace</comment>
    <glob pattern="*.stepwell"/>
  </mime-type>
  <mime-type type="text/x-mlir">
    <comment>MLIR text</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.mlir"/>
  </mime-type>
  <mime-type type="application/x-mlir-bytecode">
    <comment>MLIR bytecode</comment>
    <magic><match type="string" offset="0" value="ML\357R"/></magic>
    <glob pattern="*.mlirbc"/>
  </mime-type>
  <mime-type type="text/x-hlo">
    <comment>XLA HLO text</comment>
    <sub-class-of type="text/plain"/>
    <magic><match type="string" offset="0" value="HloModule "/></magic>
    <glob pattern="*.hlo"/>
  </mime-type>
  <mime-type type="application/x-tflite">
    <comment>TensorFlow Lite model</comment>
    <magic><match type="string" offset="4" value="TFL3"/></magic>
    <glob pattern="*.tflite"/>
  </mime-type>
  <mime-type type="application/x-onnx">
    <comment>ONNX model</comment>
    <glob pattern="*.onnx"/>
  </mime-type>
</mime-info>
