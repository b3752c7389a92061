"""An object detector from Hugging Face or a local folder, run by PyTorch."""

import numpy as np
import torch
import transformers

from footfall.detection.networks.inputs import QUICK
from footfall.detection.networks.outputs import MIN_CONFIDENCE, SOFTMAX_POWER, person_classes
from footfall.errors import FootfallError
from footfall.types import Floats, Image


class HuggingFaceNetwork:
    """A `Network` made of a Hugging Face model, given by its name or folder."""

    def __init__(self, name: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            # A model's own code is never run, nor asked about.
            self._processor = transformers.AutoImageProcessor.from_pretrained(name, trust_remote_code=False)
            # The processor gives single precision, whatever the checkpoint was saved in.
            model = transformers.AutoModelForObjectDetection.from_pretrained(
                name, trust_remote_code=False, dtype=torch.float32
            )
        except (OSError, ValueError) as error:
            cause = f"it cannot be loaded as an object detector ({str(error).splitlines()[0].rstrip('.')})"
            raise FootfallError(name, cause, "Give a model such as facebook/detr-resnet-50, or an .onnx file") from None
        self._people = person_classes({int(number): label for number, label in model.config.id2label.items()}, name)
        self._device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        self._model = model.eval().to(self._device)

    def __call__(self, picture: Image, quick: bool) -> tuple[Floats, Floats]:
        size = {key: value for key, value in dict(self._processor.size).items() if value}
        if quick and "shortest_edge" in size:  # a model of one fixed size keeps it
            size = {key: round(value * QUICK) for key, value in size.items()}
        inputs = self._processor(picture, size=size, return_tensors="pt").to(self._device)
        with torch.inference_mode():
            outputs = self._model(**inputs)
        (found,) = self._processor.post_process_object_detection(outputs, MIN_CONFIDENCE, [picture.shape[:2]])
        boxes, confidences, labels = (found[key].cpu().numpy() for key in ("boxes", "scores", "labels"))
        if outputs.logits.shape[-1] > self._model.config.num_labels:  # a softmax, with a class for "nothing"
            confidences = confidences**SOFTMAX_POWER
        people = np.isin(labels, self._people) & (confidences >= MIN_CONFIDENCE)
        return boxes[people].astype(float), confidences[people].astype(float)
