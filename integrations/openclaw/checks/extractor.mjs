// Only a plugin can ask OpenClaw to extract data, so the checks ask through this one.
export default {
  id: "extractor",
  register(api) {
    api.registerGatewayMethod("extractor.extract", async ({ params: { image, ...rest }, respond }) => {
      const input = [{ type: "image", buffer: Buffer.from(image, "base64"), fileName: "image.png" }];
      const request = { ...rest, input, cfg: api.runtime.config.current() };
      await api.runtime.mediaUnderstanding.extractStructuredWithModel(request).then(
        (result) => respond(true, result),
        ({ message }) => respond(false, undefined, { code: "UNAVAILABLE", message }),
      );
    });
  },
};
