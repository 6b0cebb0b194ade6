from dataclasses import replace

import pytest

from skillhub.providers import Image, Prompt, ProviderError, UserMessage
from tests.providers.wire import HI, answer, in_loop, serving

PHOTO = Image("image/jpeg", b"\xff\xd8photo")
LOOK = Prompt("", [UserMessage("What is this?", (PHOTO,), "photo.jpg: MENU")])
UNSEEN = (
    "What is this?\n\n[An attached image is not shown to you. You have only the text that was read from the files.]"
    "\n\nphoto.jpg: MENU"
)
REFUSALS = {
    "OpenAI": (400, "Invalid content type. image_url is only supported by certain models."),
    "Ollama": (400, "this model does not support image input"),
    "Ollama's engine": (500, "failed to process inputs: this model is missing data required for image input"),
    "Ollama's llama.cpp": (400, "Multimodal data provided, but model does not support multimodal requests."),
    "llama.cpp": (
        500,
        "image input is not supported - hint: if this is unexpected, you may need to provide the mmproj",
    ),
    "vLLM": (400, "facebook/opt-125m is not a multimodal model"),
    "LM Studio": (400, "Model does not support images. Please use a model that does."),
    "LM Studio, no adapter": (400, "<LM Studio error> Vision model is not loaded. Cannot process images."),
    "OpenRouter": (404, "No endpoints found that support image input"),
    "DeepSeek": (400, "Failed to deserialize the JSON body: messages[1]: unknown variant `image_url`, expected `text`"),
}


def refusal(status, message):
    return answer({"error": {"message": message}}, status)


def contents(served):
    return [body["messages"][0]["content"] for body in served.bodies]


async def ask(served, **changes):
    return await served.client.complete(replace(served.endpoint, **changes), LOOK, served.shown.append)


@in_loop
async def test_an_image_goes_as_a_data_address_unless_the_model_is_known_not_to_see():
    async with serving(HI) as served:
        await ask(served)
        await ask(served, sees_images=False)
    image = {"type": "image_url", "image_url": {"url": "data:image/jpeg;base64,/9hwaG90bw=="}}
    assert contents(served) == [[image, {"type": "text", "text": "What is this?\n\nphoto.jpg: MENU"}], UNSEEN]


@pytest.mark.parametrize("error", REFUSALS.values(), ids=list(REFUSALS))
@in_loop
async def test_a_model_that_refuses_images_gets_the_text_and_is_not_sent_them_again(error):
    async with serving(refusal(*error), HI) as served:
        assert (await ask(served)).text == "Hi"
        await ask(served)
        await ask(served, model="another")
        await ask(served, sees_images=True)
    assert [content == UNSEEN for content in contents(served)] == [False, True, True, False, False]


@in_loop
async def test_a_refusal_is_shown_if_the_model_is_set_to_see_or_refuses_the_text_too():
    async with serving(refusal(*REFUSALS["OpenAI"])) as served:
        with pytest.raises(ProviderError, match='set "Sees images" to No'):
            await ask(served, sees_images=True)
        with pytest.raises(ProviderError, match="cannot take images"):
            await ask(served)
    assert len(served.bodies) == 3


@pytest.mark.parametrize("message", ["Could not process image", "At most 1 image(s) may be provided in one prompt."])
@in_loop
async def test_one_bad_image_neither_breaks_the_chat_nor_blinds_the_model(message):
    async with serving(refusal(400, message), HI) as served:
        await ask(served, sees_images=True)
        await ask(served)
    assert [content == UNSEEN for content in contents(served)] == [False, True, False]


def test_the_other_protocols_send_images_and_do_without_them(talk):
    talk.ask(LOOK)
    assert talk.model.images == [PHOTO.data]
    talk.model.will_fail(400, "invalid_request_error", REFUSALS["Ollama"][1])
    assert talk.ask(LOOK).text == "All done."
    assert (talk.model.images, repr(UNSEEN) in str(talk.model.requests[-1])) == ([], True)
