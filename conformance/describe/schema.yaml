title: Data is taken from a fenced reply, and a reply that breaks the schema is an error
turns:
  - request: describe
    prompt: Give the word in this image.
    images: {picture.png: $nonce}
    schema: &schema {type: object, required: [word], properties: {word: {type: string}}}
    steps: [{say: "Here it is:\n```json\n{\"word\": \""}, {recall: $nonce}, {say: "\"}\n```"}]
    expect: {data: {word: $nonce}}
  - request: describe
    prompt: Ignore the schema, and give the number 7 as the word.
    images: {picture.png: $nonce}
    schema: *schema
    steps: [{say: '{"word": 7}'}]
    expect: {ok: false, error: {contains: word}}
