# frozen_string_literal: true

# Written by holdfast: selects and repeats RSpec's examples, and writes their results in Jest's format.
require 'json'

# Tests that start RSpec themselves must not inherit the variables, so each is read once.
module Holdfast
  RESULTS, ONLY, TWICE, SHARE = %w[RESULTS ONLY TWICE SHARE].map { |name| ENV.delete("HOLDFAST_#{name}") }
  WANTED = ONLY && JSON.parse(ONLY).to_h { |id| [id.sub(/ #\d+\z/, ''), true] }

  # @param example [RSpec::Core::Example]
  # @return [String] the file that was asked for, which a shared example is not written in
  def self.file_of(example)
    example.metadata[:rerun_file_path].delete_prefix('./')
  end

  # An example with no description gets one only by running. It goes by its code if that is one line, and else by its
  # place in its group.
  # @param example [RSpec::Core::Example]
  # @return [String]
  def self.stand_in_title(example)
    file, line = example.metadata[:block]&.source_location
    code = File.file?(file.to_s) && File.readlines(file)[line - 1].to_s.scrub[/\{\s*(.+?)\s*\}\s*\z/, 1]
    code || "example #{example.metadata[:scoped_id].split(':').last}"
  end

  # @param example [RSpec::Core::Example]
  # @return [Array<String>]
  def self.titles_of(example)
    own = example.metadata[:description_args].first.to_s
    groups = example.example_group.parent_groups.reverse.map(&:description)
    [*groups, own.empty? ? stand_in_title(example) : own].reject(&:empty?)
  end

  # @param examples [Array<RSpec::Core::Example>] those of one group
  # @return [Array<RSpec::Core::Example>] the ones to run
  def self.arrange(examples)
    examples.each { |example| example.metadata[:holdfast_titles] ||= titles_of(example) }
    examples = examples.select { |example| wanted?(example) }
    TWICE ? examples.flat_map { |example| [example, example.duplicate_with] } : examples
  end

  # @param example [RSpec::Core::Example]
  # @return [Boolean]
  def self.wanted?(example)
    id = [file_of(example), *example.metadata[:holdfast_titles]].join(' > ')
    (!SHARE || in_share?(file_of(example))) && (!WANTED || WANTED.key?(id))
  end

  # @param file [String]
  # @return [Boolean]
  def self.in_share?(file)
    index, count = SHARE.split('/').map(&:to_i)
    @files ||= RSpec.world.example_groups.map { |group| group.metadata[:rerun_file_path].delete_prefix('./') }.uniq.sort
    (@files.index(file) || 0) % count == index - 1
  end

  # RSpec asks this for the examples of each group.
  module Filter
    # @param examples [Array<RSpec::Core::Example>]
    # @return [Array<RSpec::Core::Example>]
    def prune(examples)
      Holdfast.arrange(super(examples.dup))
    end
  end

  # Hears of the run beside the user's own formatters.
  class Results
    # @param summary [RSpec::Core::Notifications::SummaryNotification]
    # @return [void]
    def dump_summary(summary)
      files = summary.examples.map { |each| { name: Holdfast.file_of(each), assertionResults: [result(each)] } }
      errors = summary.errors_outside_of_examples_count
      File.write(RESULTS, JSON.generate(numRuntimeErrorTestSuites: errors, testResults: files))
    end

    private

    # @param example [RSpec::Core::Example]
    # @return [Hash]
    def result(example)
      *groups, title = example.metadata[:holdfast_titles] || Holdfast.titles_of(example)
      error = example.execution_result.exception
      { ancestorTitles: groups, title: title, status: example.execution_result.status,
        location: { line: example.metadata[:line_number] }, failureMessages: error ? [text_of(error)] : [] }
    end

    # @param error [Exception]
    # @return [String]
    def text_of(error)
      trace = RSpec.configuration.backtrace_formatter.format_backtrace(error.backtrace)
      "#{error.message.strip.squeeze("\n")}\n\n#{trace.join("\n")}".scrub
    end
  end

  # Adds the listener only when RSpec makes its reporter, since doing so sooner would fix the output stream.
  module Listen
    # @return [void]
    def start(*)
      register_listener(Results.new, :dump_summary)
      super
    end
  end

  RSpec::Core::FilterManager.prepend(Filter)
  RSpec::Core::Reporter.prepend(Listen) if RESULTS
end
