"""Trains small models, and writes each into a folder as its own converter exports it.

Prints the feeds of each, by its file's name.
"""

import json
import sys
import warnings
from pathlib import Path

import lightgbm
import numpy as np
import onnxmltools
import xgboost
from onnxmltools.convert.common.data_types import FloatTensorType
from skl2onnx import to_onnx
from sklearn import (
    calibration,
    cluster,
    decomposition,
    ensemble,
    gaussian_process,
    impute,
    linear_model,
    naive_bayes,
    neighbors,
    neural_network,
    preprocessing,
    svm,
)
from sklearn.base import is_classifier
from sklearn.pipeline import make_pipeline

warnings.simplefilter("ignore")
random = np.random.default_rng(0)
np.random.seed(0)
ROWS = random.normal(size=(240, 5)).astype(np.float32)
DOUBLES = ROWS.astype(np.float64)
VALUES = ROWS[:, 0] * ROWS[:, 1] + ROWS[:, 2] + 0.2 * random.normal(size=len(ROWS))
TWO = np.where(VALUES > 0, 9, 4)
THREE = np.digitize(VALUES, [-0.5, 0.5])
NAMES = np.array(["low", "middle", "high"])
GAPS = np.where(random.random(ROWS.shape) < 0.15, np.nan, ROWS).astype(np.float32)
CODES = np.column_stack([random.integers(0, 40, len(ROWS)), GAPS[:, 1:]]).astype(np.float32)
BY_CODE = np.sin(CODES[:, 0] * 5)
TRAINED = 200
FEW = {"n_estimators": 6}

feeds = {}


def write(name, model, rows):
    Path(sys.argv[1], f"{name}.onnx").write_bytes(model.SerializeToString())
    fresh = rows[TRAINED:]
    data = [None if np.isnan(x) else x for x in fresh.ravel().tolist()]
    feeds[name] = {"dtype": fresh.dtype.name, "shape": fresh.shape, "data": data}


def scikit(name, model, wanted=VALUES, rows=ROWS, **options):
    model.fit(rows[:TRAINED], wanted[:TRAINED])
    options |= {"zipmap": False} if is_classifier(model) else {}
    versions = {"": 18, "ai.onnx.ml": 3}
    write(name, to_onnx(model, rows[:1], options=options or None, target_opset=versions), rows)


def boosted(name, model, wanted, rows=GAPS, **fitting):
    model.fit(rows[:TRAINED], wanted[:TRAINED], **fitting)
    types = [("X", FloatTensorType([None, rows.shape[1]]))]
    if isinstance(model, xgboost.XGBModel):
        write(name, onnxmltools.convert_xgboost(model, initial_types=types), rows)
    else:
        write(name, onnxmltools.convert_lightgbm(model, initial_types=types, zipmap=False), rows)


def main():
    scikit("forest-of-two", ensemble.RandomForestClassifier(**FEW), TWO)
    scikit("forest-of-doubles", ensemble.RandomForestClassifier(**FEW), THREE, DOUBLES)
    scikit("boosting", ensemble.GradientBoostingClassifier(**FEW), THREE)
    scikit("isolation", ensemble.IsolationForest(n_estimators=2, max_samples=16))
    scikit("named-forest", ensemble.RandomForestClassifier(**FEW), NAMES[THREE])
    scikit("named-logistic", linear_model.LogisticRegression(), NAMES[THREE // 2])
    scikit("named-svc", svm.SVC(), NAMES[THREE])
    scikit("svc", svm.SVC(probability=True), THREE)
    scikit("svr", make_pipeline(preprocessing.StandardScaler(), svm.SVR(kernel="poly")))
    scikit("neighbors", neighbors.KNeighborsClassifier(), THREE, optim="cdist")
    scikit("bayes", naive_bayes.GaussianNB(), THREE)
    scikit("perceptron", neural_network.MLPClassifier(8, max_iter=10), TWO)
    scikit(
        "process",
        gaussian_process.GaussianProcessRegressor(alpha=0.1),
        VALUES,
        DOUBLES,
        optim="cdist",
    )
    scikit("means", make_pipeline(decomposition.PCA(3), cluster.KMeans(3)))
    scikit("calibrated", calibration.CalibratedClassifierCV(svm.LinearSVC(), cv=2), THREE)
    filling = make_pipeline(impute.SimpleImputer(), linear_model.LogisticRegression())
    scikit("imputed", filling, THREE, GAPS)
    quiet = {"n_jobs": 1, **FEW}
    boosted("xgboost-of-two", xgboost.XGBClassifier(**quiet), TWO > 5)
    boosted("xgboost-of-three", xgboost.XGBClassifier(**quiet), THREE)
    boosted("lightgbm-of-two", lightgbm.LGBMClassifier(verbose=-1, **quiet), TWO)
    small = {"min_data_per_group": 1, "min_child_samples": 2, "cat_smooth": 1, "verbose": -1}
    regressor = lightgbm.LGBMRegressor(**small, **quiet)
    boosted("lightgbm-categories", regressor, BY_CODE, CODES, categorical_feature=[0])
    print(json.dumps(feeds))


if __name__ == "__main__":
    main()
