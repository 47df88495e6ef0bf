"""The teachers, `bert` and `mini`. Each turns a batch into (words, width), as Tagwright's runtime does."""

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from recipes.distillation.text import DEVICE, Batch, Pieces, Vocabulary, on_device
from tagwright.models.encoders.hub import cutter_of, load_encoder, piece_settings
from tagwright.models.mini.traits import FIRST_NAME_TRAIT, TRAIT_ROWS, word_traits
from tagwright.models.names import NAME_KINDS

Weights = dict[str, Tensor]
# Swapped-in names all come from the lists, so the lists would otherwise look more complete than they are.
_NAME_DROPOUT = 0.2


def name_levels(codes: Tensor, training: bool) -> Tensor:
    """(words, kinds): rows of a table with three for each kind of name."""
    if training:
        codes = codes * (torch.rand(codes.shape, device=DEVICE) >= _NAME_DROPOUT)
    return torch.stack([codes // 3**kind % 3 + 3 * kind for kind in range(len(NAME_KINDS))], 1)


class Encoder(nn.Module):
    def __init__(self, name: str, vocabulary: Vocabulary, dropout: float = 0.0) -> None:
        super().__init__()
        self.model, tokenizer = load_encoder(name)
        for path, layer in self.model.named_modules():
            if isinstance(layer, nn.Dropout):
                layer.p = 0.0 if ".self." in path else dropout
        longest = piece_settings(self.model, tokenizer)["max_length"]
        self.pieces = Pieces(cutter_of(self.model, tokenizer), vocabulary.words, longest)
        self.width: int = self.model.config.hidden_size

    def states(self, batch: Batch, *layers: int) -> list[Tensor]:
        """For each of these layers, (words, width) at the words' first pieces."""
        states = self.model(input_ids=batch.ids, output_hidden_states=True).hidden_states
        return [states[layer].flatten(0, 1)[batch.firsts] for layer in layers]

    def forward(self, batch: Batch) -> Tensor:
        return self.states(batch, -1)[0]


class _LowRank(nn.Module):
    def __init__(self, outputs: int, inputs: int, rank: int) -> None:
        super().__init__()
        self.up = nn.Parameter(torch.zeros(outputs, rank))
        self.down = nn.Parameter(torch.randn(rank, inputs) / inputs**0.5)

    def forward(self, weight: Tensor) -> Tensor:
        return weight + self.up @ self.down


class Bert(Encoder):
    """Only a LoRA adapter learns."""

    def __init__(self, name: str, vocabulary: Vocabulary, rank: int) -> None:
        super().__init__(name, vocabulary)
        self.model.requires_grad_(False)
        for layer in [each for each in self.model.modules() if isinstance(each, nn.Linear)]:
            parametrize.register_parametrization(layer, "weight", _LowRank(layer.out_features, layer.in_features, rank))

    def saved(self) -> Weights:
        weights = self.model.named_parameters()
        return {name.replace("parametrizations.weight.0.", ""): each for name, each in weights if each.requires_grad}


class Mini(Encoder):
    """An uncased encoder that is also told each word's case and name lists, and averages a word's pieces."""

    def __init__(self, name: str, vocabulary: Vocabulary) -> None:
        super().__init__(name, vocabulary)
        self._name_code = vocabulary.name_code
        # (distinct words, 3): the rows for its case, an ordinary sentence, and a piece that does not open it.
        self._rows = on_device(word_traits([vocabulary.words], vocabulary.names)[:, :FIRST_NAME_TRAIT])
        self.traits = nn.Parameter(torch.zeros(TRAIT_ROWS, self.width))

    def forward(self, batch: Batch) -> Tensor:
        case, sentence, inside = self._rows[batch.types].T
        listed = TRAIT_ROWS - 3 * len(NAME_KINDS) + name_levels(self._name_code[batch.types], self.training)
        rows = torch.column_stack([case, sentence + batch.sentence_case, inside, listed])
        present = torch.zeros(len(rows) + 1, TRAIT_ROWS, device=DEVICE).scatter_(1, rows, 1.0)[batch.owners]
        present[batch.firsts, inside] = 0.0
        present[batch.firsts, inside + 1] = 1.0
        inputs = self.model.get_input_embeddings()(batch.ids) + (present @ self.traits).view(*batch.ids.shape, -1)
        states: Tensor = self.model(inputs_embeds=inputs).last_hidden_state.flatten(0, 1).float()
        sums = states.new_zeros(len(rows) + 1, self.width).index_add(0, batch.owners, states)
        return sums[:-1] / batch.counts[:, None]

    def saved(self) -> Weights:
        return {**dict(self.model.named_parameters()), "traits": self.traits}
