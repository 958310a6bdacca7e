question: >-
  Is the reply padded? Judge what each part adds, not the number of words: a long reply can pass.
fail_when: >-
  it repeats itself, restates the question, or a large part is filler, disclaimers or digressions
pass_when: nearly all of it serves the request; a brief greeting is not padding
fields: [turns]
needs: []
