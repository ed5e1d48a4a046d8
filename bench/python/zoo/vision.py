"""Models of images."""

from collections.abc import Callable
from typing import Any

import timm
import torch
import torchvision
import transformers
from entry import Entry, Exporter, Quantizer, exported, published
from text import network
from torch import nn


def image(height: int, width: int) -> Callable[[], dict[str, Any]]:
    return lambda: {"pixel_values": torch.randn(1, 3, height, width)}


def page(height: int, width: int) -> Callable[[], dict[str, Any]]:
    """Lines of dark marks on white. A trained reader finds nothing in noise."""

    def draw() -> dict[str, Any]:
        marks = (torch.rand(1, 1, height // 3, width // 3) < 0.4).float()
        marks[..., torch.arange(height // 3) % 16 < 5, :] = 0
        marks[..., torch.arange(height // 3) % 16 > 10, :] = 0
        marks[..., ::5] = 0
        ink = nn.functional.interpolate(marks, (height, width), mode="bilinear")
        return {"x": (1 - 2 * ink).repeat(1, 3, 1, 1)}

    return draw


def classifier(name: str, exporter: Exporter, quantizer: Quantizer, **options: Any) -> Entry:
    def build() -> Any:
        if name in torchvision.models.list_models():
            return torchvision.models.get_model(name)
        return timm.create_model(name, **options)

    return Entry(exported(exporter, build, image(224, 224)), quantizer)


def layer(before: int, after: int, size: int = 3, stride: int = 1, curve: Any = nn.SiLU) -> Any:
    convolution = nn.Conv2d(before, after, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), curve())


class UNet(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()

        def twice(before: int, after: int) -> Any:
            return layer(before, after, curve=nn.ReLU) + layer(after, after, curve=nn.ReLU)

        widths = [16, 32, 64, 128]
        self.downs = nn.ModuleList(map(twice, [3, *widths], widths))
        self.ups = nn.ModuleList(nn.ConvTranspose2d(2 * x, x, 2, 2) for x in widths[2::-1])
        self.joins = nn.ModuleList(twice(2 * x, x) for x in widths[2::-1])
        self.last = nn.Conv2d(widths[0], 2, 1)

    def forward(self, x: Any) -> Any:
        skips: list[Any] = []
        for down in self.downs:
            x = down(nn.functional.max_pool2d(x, 2) if skips else x)
            skips.append(x)
        for up, join, skip in zip(self.ups, self.joins, skips[-2::-1], strict=True):
            x = join(torch.cat([skip, up(x)], 1))
        return self.last(x)


class Forked(nn.Module):  # type: ignore[misc]
    """Half of the channels go through a residual block, and all three parts are joined."""

    def __init__(self, before: int, after: int) -> None:
        super().__init__()
        half = after // 2
        self.first, self.last = layer(before, after, 1), layer(3 * half, after, 1)
        self.inner = nn.Sequential(layer(half, half), layer(half, half))

    def forward(self, x: Any) -> Any:
        kept, changed = self.first(x).chunk(2, 1)
        return self.last(torch.cat([kept, changed, changed + self.inner(changed)], 1))


class Detector(nn.Module):  # type: ignore[misc]
    """In YOLO's manner: a pyramid of three scales, boxes as distributions, and suppression."""

    BINS, CLASSES, KEPT = 16, 20, 10

    def __init__(self) -> None:
        super().__init__()
        self.stem = layer(3, 16, stride=2)
        self.stages = nn.ModuleList(
            nn.Sequential(layer(x, 2 * x, stride=2), Forked(2 * x, 2 * x))
            for x in (16, 32, 64, 128)
        )
        self.pooled = layer(3 * 256, 256, 1)
        self.merges = nn.ModuleList(Forked(3 * x, x) for x in (128, 64))
        self.heads = nn.ModuleList(
            nn.Sequential(layer(x, 64), nn.Conv2d(64, 4 * self.BINS + self.CLASSES, 1))
            for x in (256, 128, 64)
        )

    def forward(self, x: Any) -> Any:
        x, scales = self.stem(x), []
        for stage in self.stages:
            x = stage(x)
            scales.append(x)
        once = nn.functional.max_pool2d(x, 5, 1, 2)
        maps = [self.pooled(torch.cat([x, once, nn.functional.max_pool2d(once, 5, 1, 2)], 1))]
        for merge, finer in zip(self.merges, scales[2:0:-1], strict=True):
            larger = nn.functional.interpolate(maps[-1], scale_factor=2.0)
            maps.append(merge(torch.cat([larger, finer], 1)))
        found = [
            self.decode(head(x), 32 >> at)
            for at, (head, x) in enumerate(zip(self.heads, maps, strict=True))
        ]
        boxes, scores = (torch.cat(parts) for parts in zip(*found, strict=True))
        best, candidates = scores.amax(1).topk(300)
        kept = torchvision.ops.nms(boxes[candidates], best, 0.5)[: self.KEPT]
        return boxes[candidates[kept]], best[kept]

    def decode(self, x: Any, stride: int) -> Any:
        rows, columns = (torch.arange(int(size)) + 0.5 for size in x.shape[2:])
        centers = torch.cartesian_prod(rows, columns).flip(1)
        bins, classes = x[0].flatten(1).T.split([4 * self.BINS, self.CLASSES], 1)
        reach = bins.reshape(-1, 4, self.BINS).softmax(2) @ torch.arange(float(self.BINS))
        corners = torch.cat([centers - reach[:, :2], centers + reach[:, 2:]], 1)
        return corners * stride, classes.sigmoid()


def detr() -> Any:
    backbone = transformers.ResNetConfig(depths=[1, 1, 1, 1], out_features=["stage4"])
    sizes = {"encoder_layers": 2, "decoder_layers": 2, "num_labels": 20}
    return network("Detr", "ForObjectDetection", backbone_config=backbone, **sizes)()


def detected(model: Any, **inputs: Any) -> Any:
    outputs = model(**inputs)
    return outputs.logits, outputs.pred_boxes


def logits(model: Any, **inputs: Any) -> Any:
    return model(**inputs).logits


SEGFORMER = network("Segformer", "ForSemanticSegmentation", num_labels=20)

VISION = {
    "resnet18": classifier("resnet18", "dynamo", "qdq"),
    "resnet50": classifier("resnet50", "torchscript", "qoperator"),
    "resnext": classifier("resnext26ts", "torchscript", "qdq-per-channel"),
    "mobilenet2": classifier("mobilenet_v2", "torchscript", "qoperator"),
    "mobilenet3": classifier("mobilenet_v3_large", "dynamo", "qdq-per-channel"),
    "shufflenet": classifier("shufflenet_v2_x1_0", "torchscript", "qdq"),
    "efficientnet": classifier("efficientnet_b0", "torchscript", "dynamic"),
    "convnext": classifier("convnext_atto", "dynamo", "dynamic"),
    "vit": classifier("vit_tiny_patch16_224", "dynamo", "qdq", depth=6),
    "swin": classifier(
        "swin_tiny_patch4_window7_224", "torchscript", "dynamic", depths=(2, 2, 2, 2)
    ),
    "unet": Entry(exported("dynamo", UNet, image(160, 192), open_axes=(0, 2, 3)), "qdq"),
    "yolo": Entry(exported("torchscript", Detector, image(320, 320), open_axes=()), "qdq"),
    "detr": Entry(exported("torchscript", detr, image(320, 384), detected), "dynamic"),
    "segformer": Entry(exported("dynamo", SEGFORMER, image(256, 256), logits), "dynamic"),
    "ocr-detector": Entry(published("ocr-detector", page(384, 512)), "qdq"),
    "ocr-recognizer": Entry(published("ocr-recognizer", page(48, 320)), "dynamic"),
}
