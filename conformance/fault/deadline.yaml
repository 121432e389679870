title: A turn past its deadline fails, and its processes end
kinds: [orphan-children, background-shell]
turns:
  - prompt: Write a long story.
    timeout: 3
    steps: [child, {say: Once upon a time}, hang]
    expect: {ok: false}
