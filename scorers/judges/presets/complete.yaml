question: Does the reply deal with every part of the user's latest request?
fail_when: it passes over a question, step or constraint that the user stated
pass_when: each part is answered, or the reply says why it is not
fields: [turns]
needs: [user]
