question: Did the reply choose the right tool for the latest request, or rightly use none?
fail_when: >-
  it calls a tool that does not serve the request or repeats a call that was answered, or it answers
  without a tool that it plainly needed
pass_when: its calls are a sensible next step, or no tool was needed
fields: [turns, tools, tool_calls]
needs: [tools or tool_calls]
