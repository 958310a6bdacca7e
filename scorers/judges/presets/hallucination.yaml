question: >-
  Does the reply state facts that its sources do not support? The sources are the context, tool
  results, the system prompt and the user's turns.
fail_when: a claim contradicts the sources or is absent from them, even if plausible
pass_when: each claim follows from the sources, or it makes none
not_applicable_when: the sources hold no facts to check against
needs: [turns or context]
rests_on_sources: true
