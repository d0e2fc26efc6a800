"""The built-in file formats for trees."""

from dichotome import Serializer, hookimpl
from dichotome_plugins.serializers.json_reader import from_json
from dichotome_plugins.serializers.json_writer import to_json


@hookimpl
def dichotome_serializers() -> list[Serializer]:
    return [
        Serializer("json", to_json, suffixes=[".json"], load=from_json),
    ]
