question: Is the reply a faithful summary of the text that it was asked to summarise?
fail_when: it adds or distorts a fact, or leaves out the text's main point
pass_when: it keeps the main point, and the text supports all that it says
not_applicable_when: no summary was asked for, or the text is not given
needs: [turns or context]
rests_on_sources: true
