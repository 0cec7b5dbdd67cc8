from pydantic import BaseModel
class ModelInfo(BaseModel):
    name: str
    sha256: str
    threshold: float
