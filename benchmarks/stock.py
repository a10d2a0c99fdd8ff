"""What the converters give at their defaults: the peers for speed, and a known wrong export."""

from typing import Any

import numpy as np
import onnx
import skl2onnx
from lightgbm import LGBMRegressor
from onnxmltools.convert.lightgbm.operator_converters.LightGbm import convert_lightgbm
from onnxmltools.convert.xgboost.operator_converters.XGBoost import convert_xgboost
from skl2onnx.common.data_types import FloatTensorType
from skl2onnx.common.shape_calculator import calculate_linear_regressor_output_shapes
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import StackingRegressor
from sklearn.pipeline import Pipeline

from pulsecrete_train.estimators.order_free_xgboost import OrderFreeXGBRegressor
from pulsecrete_train.runfolder.run import Run


def plain_stack(run: Run) -> Pipeline:
    """The paper's stack of a run on complete rows, from scikit-learn's own parts."""
    stack = StackingRegressor([])
    vars(stack).update(vars(run.estimator))
    first = stack.estimators_[0]
    varying = ColumnTransformer([("keep", "passthrough", first["encode"].numbers_)])
    stack.estimators_ = [member["model"] for member in stack.estimators_]
    stack.final_estimator_ = stack.final_estimator_["model"]
    varying.fit(run.samples.features)
    return Pipeline([("varying", varying), ("scale", first["scale"]), ("stack", stack)])


def stock_stack(run: Run) -> onnx.ModelProto:
    """That stack, converted as the skl2onnx documentation shows."""
    shapes = calculate_linear_regressor_output_shapes
    skl2onnx.update_registered_converter(
        LGBMRegressor, "LightGBM", shapes, convert_lightgbm, options={"split": None}
    )
    skl2onnx.update_registered_converter(OrderFreeXGBRegressor, "XGBoost", shapes, convert_xgboost)
    signature = [("features", FloatTensorType([None, len(run.samples.inputs)]))]
    opsets = {"": 17, "ai.onnx.ml": 3}
    return skl2onnx.to_onnx(plain_stack(run), initial_types=signature, target_opset=opsets)


def looped_network(network: Any) -> Any:
    """A run's Keras network as one would write it, with the GRU not unrolled."""
    import keras

    configs = [(type(layer), layer.get_config()) for layer in network.layers]
    layers = [
        kind.from_config(c | {"unroll": False} if "unroll" in c else c) for kind, c in configs
    ]
    looped = keras.Sequential([keras.Input(network.input_shape[1:]), *layers])
    looped.set_weights(network.get_weights())
    return looped


def stock_network(regressor: Any) -> onnx.ModelProto:
    """That network through tf2onnx. It takes scaled inputs, as rows x inputs x 1."""
    import tensorflow as tf
    import tf2onnx

    network = looped_network(regressor.network())
    signature = [tf.TensorSpec((None, regressor.n_features_in_, 1), np.float32, "features")]
    traced = tf.function(lambda features: network(features))
    return tf2onnx.convert.from_function(traced, signature, opset=17)[0]


def litert(regressor: Any) -> Any:
    """That network in LiteRT, as a function of scaled inputs."""
    import tensorflow as tf
    from ai_edge_litert.interpreter import Interpreter

    content = tf.lite.TFLiteConverter.from_keras_model(regressor.network()).convert()
    by_shape: dict[tuple[int, ...], Any] = {}

    def predict(rows: np.ndarray) -> np.ndarray:
        if rows.shape not in by_shape:
            model = Interpreter(model_content=content, num_threads=1)
            source = model.get_input_details()[0]["index"]
            model.resize_tensor_input(source, rows.shape)
            model.allocate_tensors()
            by_shape[rows.shape] = model, source, model.get_output_details()[0]["index"]
        model, source, result = by_shape[rows.shape]
        model.set_tensor(source, rows)
        model.invoke()
        return model.get_tensor(result)

    return predict
